"""Generates, compiles and links a user's own operators."""

load("//rules/private:flags.bzl", "HANDWRITTEN_COPTS", "LINKOPTS", "NVCC_OPTS", "OPTIMIZED", "STANDARD")
load("//rules/private:op_plan.bzl", "is_compiled", "plan_op_library", "soname")
load(":attributes.bzl", "check_common", "for_inner_targets", "named_files")
load(":cpu_capabilities.bzl", "capability_flags", "for_each_capability")
load(":generator.bzl", "run_generator", "words")
load(":op_sources.bzl", "generate_ops")
load(":settings.bzl", "CELL", "cuda", "torch")

def torch_op_library(
        *,
        name,
        namespace,
        ops,
        derivatives = None,
        hdrs = [],
        shards = 1,
        srcs = [],
        cuda_srcs = [],
        deps = [],
        cuda_deps = [],
        copts = [],
        nvcc_opts = [],
        linkopts = [],
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. Without CUDA, the CUDA half has no targets."""
    check_common("torch_op_library", kwargs)
    plan = plan_op_library(name = name, namespace = namespace, ops = ops, shards = shards)
    files = generate_ops(name = name, plan = plan, ops = ops, derivatives = derivatives, hdrs = hdrs, common = kwargs)
    headers = {file: files[file] for file in plan.headers} | named_files("hdrs", hdrs)
    library = struct(copts = copts, files = files, headers = headers, name = name, nvcc_opts = nvcc_opts, plan = plan, private = for_inner_targets(kwargs))

    native.cxx_library(
        name = name + "/torch",
        exported_deps = [CELL + ":support_headers", torch("headers"), torch("libraries")],
        **library.private
    )
    deps = deps + [":%s/torch" % name]
    compiles = _generated(library, "cpu") + _handwritten(library, "srcs", srcs)
    shared = [_shared_library(name, compiles + for_each_capability(_generated(library, "cpu_kernel")), deps, linkopts, kwargs)]

    # Only for includes in quotes, or `math.yaml` would hide <math.h>.
    native.filegroup(name = name + "/public", srcs = _in_repository(headers), **library.private)
    roots = ["$(location :%s/public)%s" % (name, folder) for folder in ["/" + package_name().replace("$(", "\\$("), ""]]
    flags = [word for root in roots for word in ["-iquote", root]]
    native.cxx_library(name = name, exported_deps = [":" + shared[0]], exported_preprocessor_flags = flags, **kwargs)

    if cuda():
        compiles = _generated(library, "cuda") + _handwritten(library, "cuda_srcs", cuda_srcs)
        cuda_deps = [":" + shared[0], torch("cuda_libraries")] + cuda() + cuda_deps
        shared.append(_shared_library(name + "_cuda", compiles, cuda_deps, linkopts, kwargs))
        native.cxx_library(name = name + "_cuda", exported_deps = [":" + name, ":" + shared[1]], **kwargs)

    native.python_library(
        name = name + "_py",
        srcs = {name + ".py": files[name + ".py"]},
        base_module = "",
        resources = {file: ":%s[shared]" % file for file in shared},
        type_stubs = {name + ".pyi": files[name + ".pyi"]},
        deps = deps,
        **kwargs
    )

def _shared_library(name, compiles, deps, linkopts, common):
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

def _in_repository(files):
    return {(package_name() + "/" + name).removeprefix("/"): source for name, source in files.items()}

def _generated(library, kind):
    files = [source.file for source in library.plan.sources if source.kind == kind]
    return [_compile(library, "generated", file, library.files[file], library.headers) for file in files]

def _handwritten(library, attribute, srcs):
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
        return (":%s[source]" % target, flags + NVCC_OPTS + library.nvcc_opts)
    return (":%s[source]" % target, flags + ([] if group == "generated" else HANDWRITTEN_COPTS) + library.copts)
