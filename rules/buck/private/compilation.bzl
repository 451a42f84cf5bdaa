"""Compiles and links an operator library or a backend.

A `library` is a struct of its `name`; the labels of its generated `files`, by name; those of all its `headers`, by their
paths in the package; its `copts` and `nvcc_opts`; and the `private` attributes of its inner targets.
"""

load("//rules/private:flags.bzl", "HANDWRITTEN_COPTS", "LINKOPTS", "NVCC_OPTS", "OPTIMIZED", "STANDARD", "UFUNC_NVCC_OPTS")
load("//rules/private/library:plan.bzl", "is_compiled", "soname")
load(":attributes.bzl", "named_files")
load(":cpu_capabilities.bzl", "capability_flags")
load(":generator.bzl", "run_generator", "words")
load(":settings.bzl", "CELL", "torch")

def with_torch(name, deps, private):
    native.cxx_library(
        name = name + "/torch",
        exported_deps = [CELL + ":support_headers", torch("headers"), torch("libraries")],
        **private
    )
    return deps + [":%s/torch" % name]

def shared_library(name, compiles, deps, linkopts, common):
    """The registrations must exist once in a process, so they are never linked statically. Returns the name."""
    file = "lib%s.so" % name
    native.cxx_library(
        name = file,
        srcs = compiles,
        exported_deps = deps,
        # A program may name no symbol of the library, and the linker would then leave it out.
        exported_linker_flags = ["-Wl,--no-as-needed"],
        link_style = "static_pic",
        local_linker_flags = LINKOPTS + linkopts,
        preferred_linkage = "shared",
        soname = soname(get_cell_name(), package_name(), file),
        **common
    )
    return file

def shared_library_import(name, library, shared, common):
    # Only for includes in quotes, or `math.yaml` would hide <math.h>.
    native.filegroup(name = name + "/public", srcs = _in_repository(library.headers), **library.private)
    roots = ["$(location :%s/public)%s" % (name, folder) for folder in ["/" + package_name().replace("$(", "\\$("), ""]]
    flags = [word for root in roots for word in ["-iquote", root]]
    native.cxx_library(name = name, exported_deps = [":" + shared], exported_preprocessor_flags = flags, **common)

def _in_repository(files):
    return {(package_name() + "/" + name).removeprefix("/"): source for name, source in files.items()}

def compile_generated(library, files):
    return [_compile(library, "generated", file, library.files[file], library.headers) for file in files]

def compile_handwritten(library, attribute, srcs):
    files = named_files(attribute, srcs)
    headers = library.headers | {name: source for name, source in files.items() if not is_compiled(attribute, name)}
    return [_compile(library, attribute, name, source, headers) for name, source in files.items() if name not in headers]

def _compile(library, group, name, source, headers):
    """Returns an entry of `srcs`: a copy of the source, with just the headers that it includes as further inputs."""
    target = "%s/subset/%s/%s" % (library.name, group, name)
    (path,) = _in_repository({name: source})
    headers = _in_repository(headers)
    arguments = ["header-subset", path, path, "--package=" + package_name()]
    arguments += [word for header in headers for word in ["--copy", header, header]]
    run_generator(
        name = target,
        srcs = headers | {path: source},
        arguments = '%s -d "$OUT"/include -o "$OUT"/%s' % (words(arguments), words([group + "/" + name])),
        outs = {"include": "include", "source": group + "/" + name},
        **library.private
    )
    flags = STANDARD + OPTIMIZED + ["-I$(location :%s[include])" % target] + capability_flags()
    if name.endswith(".cu"):
        # The only generated sources for nvcc are those of ufuncs.
        return (":%s[source]" % target, flags + NVCC_OPTS + (UFUNC_NVCC_OPTS if group == "generated" else []) + library.nvcc_opts)
    return (":%s[source]" % target, flags + ([] if group == "generated" else HANDWRITTEN_COPTS) + library.copts)
