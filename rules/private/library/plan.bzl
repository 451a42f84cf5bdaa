"""An operator library's files. Plain Starlark: nothing here is particular to Bazel.

A build system must know every output's name before the YAML is read, so this mirrors the generator's planner.
"""

_CC_EXTENSIONS = ["c++", "cc", "cpp", "cxx"]
_HEADER_EXTENSIONS = ["cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]

_SOURCE_KINDS = {
    "_ops.cpp": "cpu",
    "_autograd.cpp": "cpu",
    "_ufunc.cpp": "cpu_kernel",
    "_cuda.cpp": "cuda",
    "_ufunc_cuda.cu": "cuda",
}

def plan_op_library(*, name, namespace, ops, shards):
    """Checks a macro's attributes, and names what they generate.

    Args:
      name: The Python module's name.
      namespace: The operators' namespace.
      ops: The labels of the YAML files.
      shards: The number of shards of each.

    Returns:
      A struct of `arguments` for the plan command; the `stems` of `ops`; the `headers`; the `sources`, each a struct
      of a `file` and its `kind`, "cpu", "cpu_kernel" or "cuda"; the `python` module and its types; `paths`, where
      each of these files goes in the package; and `batches`, the files that one action writes, by the batch's name.
    """
    check_identifier("name", name, "the Python module")
    check_identifier("namespace", namespace, "a C++ namespace")
    check_shards(shards)
    if type(ops) not in [type([]), type(())] or not ops:
        fail("`ops` names the outputs, so it must be a plain list of one or more YAML files, not %r" % (ops,))

    stems = [_stem(label) for label in ops]
    python = [name + ".py", name + ".pyi"]
    headers, sources, batches = [], [], {python[0]: python}
    for stem in stems:
        units = [stem] if shards == 1 else ["%s_%d" % (stem, index) for index in range(shards)]
        own_headers = [stem + ".h", stem + "_native.h"] + [unit + ".h" for unit in units if unit != stem]
        own_sources = [struct(file = unit + end, kind = kind) for unit in units for end, kind in _SOURCE_KINDS.items()]
        headers += own_headers
        sources += own_sources
        batches[stem + ".yaml"] = own_headers + [source.file for source in own_sources]

    # Apart, so that a compile outside a sandbox does not find headers beside its source that it was not given.
    folders = [(name + "/include/", headers), (name + "/src/", [source.file for source in sources]), ("", python)]
    paths = {}
    for folder, files in folders:
        for file in files:
            if file in paths:
                fail("two files of `ops` would both give %s; rename one" % file)
            paths[file] = folder + file
    return struct(
        arguments = ["--namespace", namespace, "--module", name, "--shards", str(shards)],
        batches = batches,
        headers = headers,
        paths = paths,
        python = python,
        sources = sources,
        stems = stems,
    )

def sources_of_kind(plan, kind):
    return [plan.paths[source.file] for source in plan.sources if source.kind == kind]

def is_compiled(attribute, file, has_cuda_srcs = True):
    """Tells a source from a header in `srcs` or `cuda_srcs`.

    Args:
      attribute: Which of the two.
      file: The file's name.
      has_cuda_srcs: Whether the macro has that attribute.

    Returns:
      True for a source, False for a header. Any other file is an error.
    """
    extension = file.rpartition(".")[2]
    if extension in _CC_EXTENSIONS or (extension == "cu" and attribute == "cuda_srcs"):
        return True
    if extension not in _HEADER_EXTENSIONS:
        place = "`cuda_srcs`" if extension == "cu" and has_cuda_srcs else "a library of `deps`"
        fail("`%s` has %s, which is neither C++ nor a header; it belongs in %s" % (attribute, file, place))
    return False

def check_header(spelling, generated_headers, origin = "a file of `ops`"):
    if spelling in generated_headers:
        fail("`hdrs` has %s, but %s gives a header of that name; rename one" % (spelling, origin))

def soname(repository, package, file):
    """The loader takes libraries of one SONAME for the same, so it has the whole label: `libsome.package.ops.so`."""
    parts = ([repository, ""] if repository else []) + (package.split("/") if package else [])
    return "lib" + "".join([_escape(part) + "." for part in parts]) + file.removeprefix("lib")

def _escape(text):
    # The hash of one character is its code.
    return "".join([each if each.isalnum() or each == "_" else "-%x-" % hash(each) for each in text.elems()])

def as_list(labels):
    """For an attribute that takes nothing, one label, a list, or a select() of lists."""
    if labels == None:
        return []
    return [labels] if type(labels) in [type(""), "Label"] else labels

def _stem(label):
    if type(label) not in [type(""), "Label"]:
        fail("`ops` has %r, which is not a label" % (label,))
    stem = str(label).rpartition(":")[2].rpartition("/")[2].removesuffix(".yaml").removesuffix(".yml")
    if not stem[:1].replace("_", "x").isalnum() or not all([each.isalnum() or each in "_-+. " for each in stem.elems()]):
        fail("`ops` has %r, whose name must serve for C++ files: use letters, digits and `_`" % (label,))
    return stem

def check_shards(shards):
    if type(shards) != type(1) or shards < 1:
        fail("`shards` must be a positive integer, not %r" % (shards,))

def check_identifier(attribute, value, role):
    if type(value) != type("") or not value.replace("_", "x").isalnum() or value[0].isdigit():
        fail("`%s` is %r, but it names %s, so it must be an identifier" % (attribute, value, role))
