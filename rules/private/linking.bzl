"""Links an operator library, and offers it to C++ rules.

Registering an operator twice aborts the process. So the registrations are in one shared library, and all that depends
on them links against that.
"""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/library:plan.bzl", "soname")
load(":compilers.bzl", "CC_TOOLCHAIN_TYPE", "COMPILER_VERSION", "toolchain_arguments", "with_headers_of")
load(":flags.bzl", "LINKOPTS")
load(":headers.bzl", "HEADER_ATTRS", "generated_header_path", "package_directories", "root_of")

TORCH = [Label("//rules/support:headers"), Label("//third_party/torch:headers"), Label("//third_party/torch:libraries")]

def _soname(label):
    return soname(label.repo_name, label.package, label.name)

def shared_library(*, name, linkopts, **kwargs):
    naming = "-Wl,-soname," + _soname(native.package_relative_label(":" + name))
    cc_binary(
        name = name,
        additional_linker_inputs = [COMPILER_VERSION],
        linkopts = LINKOPTS + [naming] + linkopts,
        linkshared = True,
        **kwargs
    )

def _compilation_context(ctx):
    """A generated header can be included by its name, and by its name in the package."""
    links = []
    for file in ctx.files.generated_hdrs:
        links.append(ctx.actions.declare_file("{}/public/{}".format(ctx.label.name, generated_header_path(ctx, file))))
        ctx.actions.symlink(output = links[-1], target_file = file)
    packages = [link.path.removesuffix("/" + ctx.attr.include_prefix + link.basename) for link in links[:1]]
    roots = packages + [package.removesuffix("/" + ctx.label.package) for package in packages]
    repositories = [root_of(file) for file in ctx.files.hdrs]
    own = cc_common.create_compilation_context(
        headers = depset(links + ctx.files.hdrs),
        quote_includes = depset(roots + repositories + package_directories(ctx)),
    )
    return with_headers_of(own, ctx.attr.deps)

def _linker_inputs(ctx):
    # What is always linked is whole in the shared library already, and may have registrations of its own.
    inherited = [
        linker_input
        for linker_input in depset(
            transitive = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps],
            order = "topological",
        ).to_list()
        if not any([library.alwayslink for library in linker_input.libraries])
    ]
    if not ctx.files.libraries:
        return inherited
    own = [
        cc_common.create_library_to_link(
            dynamic_library = file,
            dynamic_library_symlink_path = _soname(file.owner),
            **toolchain_arguments(ctx)
        )
        for file in ctx.files.libraries
    ]

    # A program may name no symbol of the library, and many linkers would then leave it out. Those that it needs in turn
    # are kept too, since the loader cannot follow its search path from the link that a program opens.
    libraries = own + [library for linker_input in inherited for library in linker_input.libraries]
    needed = [each.dynamic_library for each in libraries if not each.static_library and not each.pic_static_library]
    needed = [file for file in needed if file]
    flags = ["-Wl,--push-state,--no-as-needed"] + [file.path for file in needed] + ["-Wl,--pop-state"]
    return [cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(own),
        user_link_flags = flags,
        additional_inputs = depset(needed),
    )] + inherited

def _shared_library_import_impl(ctx):
    runfiles = ctx.runfiles().merge_all([each[DefaultInfo].default_runfiles for each in ctx.attr.libraries + ctx.attr.deps])
    linking = cc_common.create_linking_context(linker_inputs = depset(_linker_inputs(ctx), order = "topological"))
    return [
        DefaultInfo(files = depset(ctx.files.libraries + ctx.files.objects), runfiles = runfiles),
        CcInfo(compilation_context = _compilation_context(ctx), linking_context = linking),
    ]

shared_library_import = rule(
    implementation = _shared_library_import_impl,
    attrs = HEADER_ATTRS | {
        "deps": attr.label_list(providers = [CcInfo], doc = "What the libraries were linked against."),
        "libraries": attr.label_list(doc = "`shared_library` targets."),
        "objects": attr.label_list(doc = "Objects to build with this target, whether or not they can be linked."),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "A C++ library whose dependents always load the shared libraries.",
)
