"""Names ATen's slices and files. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's. To add
a source file, add a line to `SOURCES`. A new header needs no change here, since headers are written into directories.
"""

load("//rules/private:checks.bzl", "check_names")
load("//rules/private:shards.bzl", "shard_counts", "shard_flags", "shard_names")

def _source(name, *, library, reads = "own", shards = None):
    """Declares an entry of `SOURCES`.

    Args:
      name: The file's name without `.cpp`. A sharded file's shards are `NAME_0.cpp` and so on.
      library: The library into which it is compiled. `aten_library` offers that as `:<name>_<library>`.
      reads: Which generated headers it is compiled against. "core" is `TensorBody.h` and what that includes. "own" adds
        the headers that the source itself includes. "api" is every public header except `<op>_native.h`.
      shards: The default number of shards, or None for a file that is never sharded.
    """
    return struct(library = library, name = name, reads = reads, shards = shards)

# These are all of ATen's sources, except those of each dispatch key and of each ufunc.
SOURCES = [
    _source("Functions", library = "operators", reads = "api"),
    _source("TensorMethods", library = "operators", reads = "core"),
    _source("ATenOpList", library = "operators", reads = "core"),
    _source("RegisterSchema", library = "schema", reads = "core", shards = 12),
    _source("RegisterFunctionalization", library = "functionalization", shards = 20),
    _source("ViewMetaClasses", library = "functionalization"),
    _source("RegisterBackendSelect", library = "backend_select"),
    _source("CompositeViewCopyKernels", library = "composite_kernels", shards = 8),
    _source("Operators", library = "operators", shards = 32),
    _source("NativeAotStubs", library = "operators"),
]

# Nothing compiles these outputs. The key is the name of the slice.
_LISTINGS = {"Declarations": "Declarations.yaml"}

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

# A dispatch key that is not listed here has one shard by default.
_KEY_SHARDS = {
    "CPU": 12,
    "CUDA": 20,
    "CompositeExplicitAutograd": 20,
    "CompositeExplicitAutogradNonFunctional": 4,
    "CompositeImplicitAutograd": 4,
    "Meta": 8,
}

_HEADER_SHARDS = 8

# Starting the generator takes twenty times as long as writing a shard, so one action writes a batch of shards. If this
# number divides the shard counts, as it does the defaults, all shards of one operator are in the same batch.
_BATCH_COUNT = 4
_UNSHARDED_BATCH = "unsharded"

_CORE_HEADERS = "core_headers"
_UMBRELLA_HEADERS = "umbrella_headers"

def default_shards(keys):
    """Returns the default count of everything that `shards` may name, for a build of these dispatch keys."""
    of_keys = {key: _KEY_SHARDS.get(key, 1) for key in keys}
    of_sources = {source.name: source.shards for source in SOURCES if source.shards}
    return of_keys | of_sources | {"headers": _HEADER_SHARDS}

def plan_aten(attrs):
    """Checks a macro's attributes, and names the slices and files that they generate.

    Args:
      attrs: The attributes of `aten_sources` or `aten_library`.

    Returns:
      A struct with these fields:
        arguments: The flags of the plan step.
        keys: The dispatch keys.
        slices: The names of all slices.
        public_headers: The slices whose header sets make up the public headers.
        sources: A `_source_file` for each source.
        listings: The files that nothing compiles, by slice.
        source_batches: The slices whose sources or listings one action writes, by the batch's name.
        header_batches: The slices whose header sets one action writes, by the batch's name.
    """
    keys = DEFAULT_DISPATCH_KEYS if attrs.dispatch_keys == None else attrs.dispatch_keys
    check_names("dispatch_keys", keys, DEFAULT_DISPATCH_KEYS + OPT_IN_DISPATCH_KEYS)
    check_names("ufuncs", attrs.ufuncs)
    check_names("static_dispatch_backends", attrs.static_dispatch_backends, keys)
    counts = shard_counts("shards", attrs.shards, default_shards(keys))

    header_shards = shard_names("headers", counts["headers"])
    api = [_CORE_HEADERS, _UMBRELLA_HEADERS] + header_shards
    public_batches = {_CORE_HEADERS: [_CORE_HEADERS], _UMBRELLA_HEADERS: [_UMBRELLA_HEADERS]}
    public_headers = [_CORE_HEADERS, _UMBRELLA_HEADERS]
    for shard in header_shards:
        public_batches[shard] = [shard, "native_" + shard]
        public_headers += public_batches[shard]

    sources = []
    for source in SOURCES:
        sources += _files_of(source, counts.get(source.name), api)
    for key in keys:
        sources += _files_of(_source("Register" + key, library = key), counts[key], api)
    for ufunc in attrs.ufuncs:
        sources += [source for source in _ufunc_files(ufunc) if source.library in keys]
    with_own_headers = [source for source in sources if source.slice in source.header_sets]

    arguments = shard_flags(counts)
    for ufunc in attrs.ufuncs:
        arguments += ["--ufunc", ufunc]
    for key in attrs.static_dispatch_backends:
        arguments += ["--static-dispatch-backend", key]
    return struct(
        arguments = arguments,
        header_batches = public_batches | _slices_by_batch(with_own_headers),
        keys = keys,
        listings = _LISTINGS,
        public_headers = public_headers,
        slices = public_headers + list(_LISTINGS) + [source.slice for source in sources],
        source_batches = _slices_by_batch(sources) | {name: [name] for name in _LISTINGS},
        sources = sources,
    )

def add_on_plan(*, sources, headers, other_files = [], arguments = []):
    """Names the files of an add-on: code that is built on ATen's headers, such as the Python bindings.

    Args:
      sources: The names of the sources. Each is compiled against its own header set and ATen's core headers.
      headers: The paths by which the public headers are included.
      other_files: The outputs that nothing compiles.
      arguments: The flags that the add-on's step takes besides those of ATen's plan step.
    """
    return struct(arguments = arguments, core = _CORE_HEADERS, headers = headers, other_files = other_files, sources = sources)

def _source_file(name, *, library, header_sets, kind = "dispatch", batch = _UNSHARDED_BATCH):
    """Describes one generated source file.

    Args:
      name: The name of its slice, and of the file without its extension.
      library: The dispatch key or other library into which it is compiled.
      header_sets: The slices whose generated headers it reads.
      kind: "dispatch", or for a ufunc "stub", "cpu_kernel" or "cuda_kernel".
      batch: The batch in which it is written.
    """
    extension = ".cu" if kind == "cuda_kernel" else ".cpp"
    return struct(batch = batch, file = name + extension, header_sets = header_sets, kind = kind, library = library, slice = name)

def _files_of(source, shard_count, api):
    """Returns the `_source_file`s of a `_source`. `shard_count` is None if the source is never sharded."""
    names = shard_names(source.name, shard_count) if shard_count else [source.name]
    files = []
    for number, name in enumerate(names):
        header_sets = {"api": api, "core": [_CORE_HEADERS], "own": [name, _CORE_HEADERS]}[source.reads]
        batch = "shards_%d" % (number % _BATCH_COUNT) if len(names) > 1 else _UNSHARDED_BATCH
        files.append(_source_file(name, library = source.library, header_sets = header_sets, batch = batch))
    return files

def _ufunc_files(ufunc):
    """Returns the `_source_file`s of a ufunc. They use only `TensorBase`, and so read no generated header."""
    return [
        _source_file("UfuncCPU_" + ufunc, library = "CPU", header_sets = [], kind = "stub"),
        _source_file("UfuncCPUKernel_" + ufunc, library = "CPU", header_sets = [], kind = "cpu_kernel"),
        _source_file("UfuncCUDA_" + ufunc, library = "CUDA", header_sets = [], kind = "cuda_kernel"),
    ]

def _slices_by_batch(sources):
    batches = {}
    for source in sources:
        batches.setdefault(source.batch, []).append(source.slice)
    return batches

def has_ufuncs(sources):
    """Returns whether any of the source files belongs to a ufunc."""
    return any([source.kind != "dispatch" for source in sources])

def check_ufunc_deps(attrs, plan):
    """Fails if `aten_library` is to compile a ufunc, and has no library with its header."""
    if has_ufuncs(plan.sources) and not attrs.ufunc_deps:
        fail("`ufunc_deps` must offer <ATen/native/ufunc/{}.h>, which torch's wheel lacks".format(attrs.ufuncs[0]))

def needs_cuda(library):
    """Returns whether a library's sources include the CUDA headers."""
    return library.endswith("CUDA")

def sibling_libraries(library):
    """Returns the other libraries of ATen on which a library depends."""
    if library.startswith("CompositeExplicit"):
        # These keys register the kernels that are generated for view copies and `autogen`.
        return ["composite_kernels"]
    return []
