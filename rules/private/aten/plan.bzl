"""Which slices and files ATen's generation has. Plain Starlark: nothing here is particular to Bazel.

A build system must know every output's name before the YAML is read, so this mirrors the generator's planner.
"""

_LAYOUTS = ["", "Sparse", "SparseCsr", "Quantized", "NestedTensor"]

DEFAULT_DISPATCH_KEYS = [layout + device for device in ["CPU", "CUDA", "Meta"] for layout in _LAYOUTS] + [
    "MkldnnCPU",
    "CompositeImplicitAutograd",
    "CompositeImplicitAutogradNestedTensor",
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "ZeroTensor",
    "NestedTensorHPU",
]

OPT_IN_DISPATCH_KEYS = ["XPU", "SparseXPU", "SparseCsrXPU", "NestedTensorXPU", "MPS", "SparseMPS", "SparseCsrMPS", "MTIA"]

# What is sharded besides the dispatch keys.
FAMILIES = ["Operators", "RegisterSchema", "CompositeViewCopyKernels", "RegisterFunctionalization", "headers"]

# All else has one shard.
DEFAULT_SHARDS = {
    "CPU": 12,
    "CUDA": 20,
    "CompositeExplicitAutograd": 20,
    "CompositeExplicitAutogradNonFunctional": 4,
    "CompositeImplicitAutograd": 4,
    "CompositeViewCopyKernels": 8,
    "Meta": 8,
    "Operators": 32,
    "RegisterFunctionalization": 20,
    "RegisterSchema": 12,
    "headers": 8,
}

# Starting the generator takes twenty times as long as writing a shard, so one action writes many. Where this divides
# the shard counts, as it does the defaults, all shards of one operator are in the same batch.
_BATCHES = 4

_CORE = "core_headers"
_LISTINGS = {"Declarations": "Declarations.yaml"}

def plan_aten(*, dispatch_keys, shards, ufuncs, static_dispatch_backends):
    """Checks a macro's attributes, and names what they generate.

    Args:
      dispatch_keys: The keys to generate, or None for the default ones.
      shards: Shard counts by key or family, where they differ from the defaults.
      ufuncs: The names of the ufuncs in the YAML.
      static_dispatch_backends: The keys whose kernels the entry points call directly.

    Returns:
      A struct of `arguments` for the plan command; the names of all `slices` and of the `public_headers` among them;
      `sources`, each a struct as `_source` makes it; `listings`, the files that nothing compiles, by slice; and
      `source_batches` and `header_batches`, the slices that one action writes, by the batch's name.
    """
    keys = DEFAULT_DISPATCH_KEYS if dispatch_keys == None else dispatch_keys
    _check_names("dispatch_keys", keys, DEFAULT_DISPATCH_KEYS + OPT_IN_DISPATCH_KEYS)
    _check_names("ufuncs", ufuncs)
    _check_names("static_dispatch_backends", static_dispatch_backends, keys)
    counts = shard_counts("shards", shards, {name: DEFAULT_SHARDS.get(name, 1) for name in list(keys) + FAMILIES})

    api = [_CORE, "umbrella_headers"] + _shards("headers", counts["headers"])
    public_batches = {name: [name, "native_" + name] if name.startswith("headers") else [name] for name in api}
    public = [name for batch in public_batches.values() for name in batch]
    sources = _shared_sources(counts, api)
    for key in keys:
        sources += [_source(name, key, [name, _CORE]) for name in _shards("Register" + key, counts[key])]
    for ufunc in ufuncs:
        sources += [source for source in _ufunc_sources(ufunc) if source.library in keys]

    sharded = ["Register" + name if name in keys else name for name, count in counts.items() if count > 1]
    arguments = [word for item in counts.items() for word in ["--shards", "%s=%d" % item]]
    arguments += [word for ufunc in ufuncs for word in ["--ufunc", ufunc]]
    arguments += [word for key in static_dispatch_backends for word in ["--static-dispatch-backend", key]]
    return struct(
        arguments = arguments,
        header_batches = public_batches | _batches([each for each in sources if each.slice in each.header_sets], sharded),
        listings = _LISTINGS,
        public_headers = public,
        slices = public + list(_LISTINGS) + [source.slice for source in sources],
        source_batches = _batches(sources, sharded) | {name: [name] for name in _LISTINGS},
        sources = sources,
    )

def _batches(sources, sharded):
    batches = {}
    for source in sources:
        family, _, number = source.slice.rpartition("_")
        name = "shards_%d" % (int(number) % _BATCHES) if family in sharded else "unsharded"
        batches.setdefault(name, []).append(source.slice)
    return batches

def _source(name, library, header_sets, kind = "dispatch"):
    """Describes the source file of the slice `name`.

    Args:
      name: The slice.
      library: The dispatch key, or other group of sources, to which it belongs.
      header_sets: The slices whose generated headers it reads.
      kind: "dispatch", or for a ufunc "stub", "cpu_kernel" or "cuda_kernel".
    """
    file = name + (".cu" if kind == "cuda_kernel" else ".cpp")
    return struct(file = file, header_sets = header_sets, kind = kind, library = library, slice = name)

def _shards(prefix, count):
    return ["%s_%d" % (prefix, index) for index in range(count)]

def _shared_sources(counts, api):
    sources = [
        _source("Functions", "operators", api),
        _source("TensorMethods", "operators", [_CORE]),
        _source("ATenOpList", "operators", [_CORE]),
    ]
    sources += [_source(name, "schema", [_CORE]) for name in _shards("RegisterSchema", counts["RegisterSchema"])]
    with_own_headers = {
        "functionalization": _shards("RegisterFunctionalization", counts["RegisterFunctionalization"]) + ["ViewMetaClasses"],
        "backend_select": ["RegisterBackendSelect"],
        "composite_kernels": _shards("CompositeViewCopyKernels", counts["CompositeViewCopyKernels"]),
        "operators": _shards("Operators", counts["Operators"]) + ["NativeAotStubs"],
    }
    return sources + [_source(name, library, [name, _CORE]) for library, names in with_own_headers.items() for name in names]

def _ufunc_sources(ufunc):
    # These see only TensorBase, and so read no generated header.
    return [
        _source("UfuncCPU_" + ufunc, "CPU", [], "stub"),
        _source("UfuncCPUKernel_" + ufunc, "CPU", [], "cpu_kernel"),
        _source("UfuncCUDA_" + ufunc, "CUDA", [], "cuda_kernel"),
    ]

def shard_counts(attribute, shards, defaults):
    """Checks the counts that an attribute gives.

    Args:
      attribute: Its name.
      shards: Its value.
      defaults: The count of all that can be sharded.

    Returns:
      Every count, by name.
    """
    if type(shards) != type({}):
        fail("`%s` must be a dict such as {\"%s\": 8}, not %r" % (attribute, sorted(defaults)[0], shards))
    _check_names(attribute, list(shards), defaults)
    for name, count in shards.items():
        if type(count) != type(1) or count < 1:
            fail("`%s` gives %r for %r, but a count must be a positive integer" % (attribute, count, name))
    return {name: shards.get(name, defaults[name]) for name in sorted(defaults)}

def _check_names(attribute, names, known = None):
    if type(names) not in [type([]), type(())]:
        fail("`%s` is read before analysis, so it must be a plain list of names, not %r" % (attribute, names))
    for index, name in enumerate(names):
        if type(name) != type("") or not name.replace("_", "").isalnum():
            fail("`%s` has %r, which is not a name" % (attribute, name))
        if known != None and name not in known:
            fail("`%s` has %r, which is not one of: %s" % (attribute, name, ", ".join(sorted(known))))
        if name in names[:index]:
            fail("`%s` has %r twice" % (attribute, name))
