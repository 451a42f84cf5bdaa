"""Compiles the sources of an operator library, a backend or an ExecuTorch kernel library.

A step before each compile copies the source and just the headers that it includes. The functions here return entries
for the `srcs` of a `cxx_library`: pairs of such a copy and its flags.
"""

load("//rules/private:checks.bzl", "is_compiled")
load("//rules/private:flags.bzl", "DROPPABLE_COPTS", "DROPPABLE_NVCC_OPTS", "HANDWRITTEN_COPTS", "OPTIMIZED", "STANDARD", "UFUNC_COPTS", "UFUNC_NVCC_OPTS")
load(":attributes.bzl", "named_files")
load(":generator.bzl", "output_label", "run_generator", "words")
load(":nvcc.bzl", "nvcc_flags")

def compile_context(attrs, *, files, headers, copts, nvcc_opts = []):
    """Gathers what all compiles of one library share.

    Args:
      attrs: The macro's attributes.
      files: The label of each generated file, by its name.
      headers: The label of each generated or hand-written header, by its path in the package.
      copts: The options for the C++ compiler that come after ours.
      nvcc_opts: The options for nvcc that come after ours.

    Returns:
      A struct of these arguments.
    """
    return struct(attrs = attrs, copts = copts, files = files, headers = headers, nvcc_opts = nvcc_opts)

def compile_generated(context, names):
    """Compiles generated sources.

    Args:
      context: The result of `compile_context`.
      names: The names of the sources.

    Returns:
      An entry of `srcs` for each source.
    """
    compiles = []
    for name in names:
        # The only generated sources for nvcc are those of ufuncs.
        options = UFUNC_NVCC_OPTS if name.endswith(".cu") else []
        compiles.append(_compile(context, "generated", name, context.files[name], context.headers, options))
    return compiles

def compile_cpu_kernels(context, names):
    """Returns the `srcs` of `cpu_kernel_objects` for the generated sources with the loops of ufuncs."""
    compiles = zip(names, compile_generated(context, names))
    return {_copy_path("generated", name): (file, flags + UFUNC_COPTS) for name, (file, flags) in compiles}

def compile_handwritten(context, attribute, srcs, needs_declarations = True):
    """Compiles the user's sources.

    Args:
      context: The result of `compile_context`.
      attribute: The name of the attribute that lists them.
      srcs: Its value, which may have headers too.
      needs_declarations: Whether they must declare a function before they define it.

    Returns:
      An entry of `srcs` for each source.
    """
    files = named_files(attribute, srcs)
    headers = context.headers | {name: file for name, file in files.items() if not is_compiled(attribute, name)}
    compiles = []
    for name, source in files.items():
        if name not in headers:
            options = HANDWRITTEN_COPTS if needs_declarations and not name.endswith(".cu") else []
            compiles.append(_compile(context, attribute, name, source, headers, options))
    return compiles

def by_path_in_cell(files):
    """Turns a dict of files by their paths in the current package into one by their paths in the cell."""
    return {_path_in_cell(name): file for name, file in files.items()}

def _path_in_cell(name):
    return (package_name() + "/" + name).removeprefix("/")

def _copy_path(folder, name):
    return folder + "/" + name

def _compile(context, folder, name, source, headers, options):
    """Declares the step that copies a source into `folder` with its headers, and returns the entry of `srcs`."""
    target = "%s/subset/%s/%s" % (context.attrs.name, folder, name)
    copy = _copy_path(folder, name)
    path = _path_in_cell(name)
    headers = by_path_in_cell(headers)
    arguments = ["header-subset", path, path, "--package=" + package_name()]
    for header in headers:
        arguments += ["--copy", header, header]
    run_generator(
        name = target,
        srcs = headers | {path: source},
        arguments = '%s -d "$OUT"/include -o "$OUT"/%s' % (words(arguments), words([copy])),
        outs = {"include": "include", "source": copy},
        **context.attrs.private
    )

    # Only includes in quotes search this. Otherwise the header of a `math.yaml` in the root package would hide <math.h>.
    include = "-iquote$(location %s)" % output_label(target, "include")
    flags = STANDARD + OPTIMIZED
    if name.endswith(".cu"):
        flags = flags + nvcc_flags(["-Xcompiler=" + include] + DROPPABLE_NVCC_OPTS + options + context.nvcc_opts)
    else:
        flags = flags + [include] + DROPPABLE_COPTS + options + context.copts
    return (output_label(target, "source"), flags)
