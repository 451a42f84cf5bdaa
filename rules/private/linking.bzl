"""Links a shared library of registrations, and offers it to C++ rules.

Registering an operator twice aborts the process. So the registrations are in one shared library, and everything that
depends on them links against that library.
"""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/platforms:conditions.bzl", "MACOS", "by_linker")
load(":compilers.bzl", "CC_TOOLCHAIN_TYPE", "COMPILER_VERSION", "toolchain_arguments", "with_headers_of")
load(":flags.bzl", "LINKOPTS", "MACOS_LINKOPTS")
load(":headers.bzl", "HEADER_ATTRS", "generated_header_path", "package_directories")
load(":paths.bzl", "repository_root")
load(":soname.bzl", "soname")

TORCH = [Label("//rules/support:headers"), Label("//third_party/torch:headers"), Label("//third_party/torch:libraries")]

def with_torch(name, attrs, deps):
    """Returns `deps` and PyTorch. PyTorch comes through a target of our own, so that `deps` may name it too."""
    cc_library(name = name + "/torch", deps = TORCH, **attrs.private)
    return deps + [name + "/torch"]

def _soname(label):
    return soname(label.repo_name, label.package, label.name)

def shared_library(*, name, linkopts, **kwargs):
    """Links a shared library with our options and SONAME. It takes the attributes of `cc_binary`."""
    own_name = _soname(native.package_relative_label(":" + name))

    # Outside Bazel, the libraries of one module lie in one folder, so each looks for the others beside itself.
    ours = by_linker(
        elf = LINKOPTS + ["-Wl,-soname," + own_name, "-Wl,-rpath,$$ORIGIN"],
        macos = MACOS_LINKOPTS + ["-Wl,-install_name,@rpath/" + own_name, "-Wl,-rpath,@loader_path"],
    )
    cc_binary(
        name = name,
        additional_linker_inputs = [COMPILER_VERSION],
        linkopts = ours + linkopts,
        linkshared = True,
        **kwargs
    )

def _compilation_context(ctx):
    """Offers the library's headers. A generated one can be included with or without the package's path."""
    links = []
    for file in ctx.files.generated_hdrs:
        link = ctx.actions.declare_file("{}/public/{}".format(ctx.label.name, generated_header_path(ctx, file)))
        ctx.actions.symlink(output = link, target_file = file)
        links.append(link)

    directories = []
    if links:
        package = links[0].path.removesuffix("/" + ctx.attr.include_prefix + links[0].basename)
        directories += [package, package.removesuffix("/" + ctx.label.package)]
    directories += [repository_root(file) for file in ctx.files.hdrs]
    own = cc_common.create_compilation_context(
        headers = depset(links + ctx.files.hdrs),
        quote_includes = depset(directories + package_directories(ctx)),
    )
    return with_headers_of(own, ctx.attr.deps)

def _inherited_linker_inputs(ctx):
    """Returns the linker inputs of `deps`, except the `alwayslink` libraries.

    Those are whole in the shared library already, and linking them again would repeat their registrations.
    """
    of_deps = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps]
    inherited = []
    for linker_input in depset(transitive = of_deps, order = "topological").to_list():
        if not any([library.alwayslink for library in linker_input.libraries]):
            inherited.append(linker_input)
    return inherited

def _own_linker_input(ctx, inherited):
    """Returns the linker input that makes a dependent load our shared libraries."""
    own = [
        cc_common.create_library_to_link(
            dynamic_library = file,
            dynamic_library_symlink_path = _soname(file.owner),
            **toolchain_arguments(ctx)
        )
        for file in ctx.files.libraries
    ]

    # Apple's linker keeps every library that it is given.
    if ctx.target_platform_has_constraint(ctx.attr._macos[platform_common.ConstraintValueInfo]):
        return cc_common.create_linker_input(owner = ctx.label, libraries = depset(own))

    # A program may name no symbol of our library, and many linkers would then leave it out. The shared libraries that
    # ours needs are kept too: a program opens ours through a link, from which the loader cannot follow its search path.
    needed = _shared_only_files(own)
    for linker_input in inherited:
        needed += _shared_only_files(linker_input.libraries)
    return cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(own),
        user_link_flags = ["-Wl,--push-state,--no-as-needed"] + [file.path for file in needed] + ["-Wl,--pop-state"],
        additional_inputs = depset(needed),
    )

def _shared_only_files(libraries):
    """Returns the files of those libraries that have no static form."""
    return [
        library.dynamic_library
        for library in libraries
        if library.dynamic_library and not library.static_library and not library.pic_static_library
    ]

def _shared_library_import_impl(ctx):
    linker_inputs = _inherited_linker_inputs(ctx)
    if ctx.files.libraries:
        linker_inputs = [_own_linker_input(ctx, linker_inputs)] + linker_inputs
    linking = cc_common.create_linking_context(linker_inputs = depset(linker_inputs, order = "topological"))
    runfiles = ctx.runfiles().merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.libraries + ctx.attr.deps])
    return [
        DefaultInfo(files = depset(ctx.files.libraries + ctx.files.objects), runfiles = runfiles),
        CcInfo(compilation_context = _compilation_context(ctx), linking_context = linking),
    ]

shared_library_import = rule(
    implementation = _shared_library_import_impl,
    attrs = HEADER_ATTRS | {
        "deps": attr.label_list(providers = [CcInfo], doc = "The libraries that `libraries` were linked against."),
        "libraries": attr.label_list(doc = "`shared_library` targets."),
        "objects": attr.label_list(doc = "Objects to build with this target, whether or not they can be linked."),
        "_macos": attr.label(default = MACOS),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Makes a C++ library whose dependents always load the shared libraries.",
)
