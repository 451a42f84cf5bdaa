"""Generates and compiles ATen's autograd."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:flags.bzl", "STANDARD")
load("//rules/private:objects.bzl", "cc_object")
load(":plan.bzl", "plan_autograd")
load(":sources.bzl", "generate_autograd", "tagged_manual")

def autograd_library(name, attrs, aten, aten_headers):
    """Declares the target `:NAME_autograd` of `aten_library`.

    Each compile gets just the autograd headers that its source reads. It gets all of ATen's headers, since PyTorch's
    helpers for formulas include them.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.
      aten_headers: The library with ATen's public headers.

    Returns:
      The result of `generate_autograd`.
    """
    plan = plan_autograd(attrs)
    files = generate_autograd(name, attrs, plan, aten)
    prefix = name + "_autograd"
    private = tagged_manual(attrs.private)

    header_libraries = {header: "{}/headers/{}".format(prefix, header) for header in plan.headers}
    for header, library in header_libraries.items():
        cc_library(name = library, hdrs = [files.headers[header]], strip_include_prefix = files.roots[header], **private)

    objects = {source: "{}/compile/{}".format(prefix, source) for source in plan.sources}
    for source, target in objects.items():
        cc_object(
            name = target,
            src = files.sources[source],
            deps = [header_libraries[header] for header in plan.sources[source]] + [aten_headers],
            local_defines = ["AT_PER_OPERATOR_HEADERS"],
            copts = STANDARD + attrs.copts,
            **private
        )
    cc_library(
        name = prefix,
        srcs = objects.values(),
        deps = header_libraries.values() + [aten_headers],
        alwayslink = True,
        linkstatic = True,
        **tagged_manual(attrs.common)
    )
    return files
