"""Names an operator library's files. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:attributes.bzl", "is_label")
load("//rules/private:checks.bzl", "check_identifier", "check_type", "has_only", "is_plain_list", "is_word")
load("//rules/private:shards.bzl", "check_shard_count", "shard_names_if_split")
load(":stable_abi.bzl", "check_stable_abi")

# Each shard of a YAML file gives these sources. The key ends the file's name, and the value says how it is compiled.
_SOURCE_KINDS = {
    "_ops.cpp": "cpu",
    "_adapters.cpp": "cpu",
    "_autograd.cpp": "cpu",
    "_ufunc.cpp": "cpu_kernel",
    "_cuda.cpp": "cuda",
    "_ufunc_cuda.cu": "cuda",
}
_STABLE_SOURCE_KINDS = {
    "_stable.cpp": "cpu",
    "_cuda.cpp": "cuda",
    "_ops.cpp": "glue",
    "_autograd.cpp": "glue",
}

def plan_op_library(attrs, package = ""):
    """Checks a macro's attributes, and names the files that they generate.

    Args:
      attrs: The attributes of `torch_op_sources` or `torch_op_library`.
      package: The path of the macro's package, if Python finds a module by that path.

    Returns:
      A struct with these fields:
        arguments: The flags of the plan step.
        stems: For each file of `ops`, the start of its outputs' names.
        headers: The names of the headers.
        sources: A struct of the `file` name and the `kind` of each source.
        paths: The path in the package of every file, by its name. The Python module and its types are among them.
        batches: The files that one action writes, by the batch's name.
        module: The result of `_plan_module`.
    """
    module = _plan_module(attrs, package)
    check_identifier("namespace", attrs.namespace, "a C++ namespace")
    check_shard_count(attrs.shards)
    if not is_plain_list(attrs.ops) or not attrs.ops:
        fail("`ops` names the outputs, so it must be a plain list of one or more YAML files, not %r" % (attrs.ops,))

    arguments = ["--namespace", attrs.namespace, "--module", module.name, "--shards", str(attrs.shards)]
    kinds = _SOURCE_KINDS
    if attrs.stable_abi != None:
        check_stable_abi(attrs.stable_abi)
        arguments += ["--stable-abi", attrs.stable_abi]
        kinds = _STABLE_SOURCE_KINDS

    stems = [_stem(label) for label in attrs.ops]
    python = [module.source, module.stub]
    headers = []
    sources = []
    batches = {attrs.name + ".py": python}
    for stem in stems:
        own_headers, own_sources = _outputs_of(stem, attrs.shards, kinds)
        headers += own_headers
        sources += own_sources
        batches[stem + ".yaml"] = own_headers + [source.file for source in own_sources]

    # Headers and sources are kept apart, or a compile outside a sandbox would find headers that it was not given.
    paths = {}
    _add_paths(paths, attrs.name + "/include/", headers)
    _add_paths(paths, attrs.name + "/src/", [source.file for source in sources])
    for file in python:
        paths[file] = module.folder + file.rpartition("/")[2]
    return struct(
        arguments = arguments,
        batches = batches,
        headers = headers,
        module = module,
        paths = paths,
        sources = sources,
        stems = stems,
    )

def _plan_module(attrs, package):
    """Checks the Python module's name, and says where its files go.

    The module `a.b._ops` is `a/b/_ops.py` in the package `src`, `b/_ops.py` in `src/a`, and `_ops.py` in `src/a/b`.

    Returns:
      A struct with these fields:
        name: The module's full name.
        source, stub: The paths of its `.py` and `.pyi` files under `import_root`.
        library, cuda_library: The file names of its shared libraries.
        folder: The folder in the package that has those four files. It is empty, or ends with a slash.
        import_root: The folder for Python's path, relative to the package.
    """
    if attrs.module == None:
        check_identifier("name", attrs.name, "the Python module")
    else:
        check_type("`module`", attrs.module, like = "")
        for part in attrs.module.split("."):
            if not is_word(part) or part[0].isdigit():
                fail("`module` is %r, but it must be identifiers with dots between them" % attrs.module)
    name = attrs.module or attrs.name
    folders = name.split(".")[:-1]
    shared = 0
    for count in range(1, len(folders) + 1):
        if package.split("/")[-count:] == folders[:count]:
            shared = count
    return struct(
        cuda_library = "lib%s_cuda.so" % name,
        folder = "".join([folder + "/" for folder in folders[shared:]]),
        import_root = "/".join([".."] * shared) or ".",
        library = "lib%s.so" % name,
        name = name,
        source = name.replace(".", "/") + ".py",
        stub = name.replace(".", "/") + ".pyi",
    )

def sources_of_kind(plan, kind):
    """Returns the names of the plan's sources of one kind: "cpu", "cpu_kernel", "cuda" or "glue"."""
    return [source.file for source in plan.sources if source.kind == kind]

def _outputs_of(stem, shard_count, kinds):
    """Returns the headers and the sources of one YAML file."""
    headers = [stem + ".h", stem + "_native.h"]
    sources = []
    for shard in shard_names_if_split(stem, shard_count):
        if shard_count > 1:
            headers.append(shard + ".h")
        for ending, kind in kinds.items():
            sources.append(struct(file = shard + ending, kind = kind))
    return headers, sources

def _add_paths(paths, folder, files):
    for file in files:
        if file in paths:
            fail("two files of `ops` would both give %s; rename one" % file)
        paths[file] = folder + file

def _stem(label):
    """Returns a YAML file's name without its folder and extension: `//a:b/ops.yaml` gives `ops`."""
    if not is_label(label):
        fail("`ops` has %r, which is not a label" % (label,))
    file = str(label).rpartition(":")[2].rpartition("/")[2]
    stem = file.removesuffix(".yaml").removesuffix(".yml")
    if not is_word(stem[:1]) or not has_only(stem, "_-+. "):
        fail("`ops` has %r, whose name must serve for C++ files: use letters, digits and `_`" % (label,))
    return stem
