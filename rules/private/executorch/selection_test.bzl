"""Tests that each selected ExecuTorch operator has a kernel in some linked library."""

load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:generation.bzl", "directory_genrule")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":attributes.bzl", "EXECUTORCH_SELECTION_TEST")
load(":plan.bzl", "SELECTION_TEST_COPTS", "SELECTION_TEST_SOURCE", "selection_test_arguments")

def executorch_selection_test(*, name, **kwargs):
    """Tests that each selected operator has a kernel in some linked library.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "executorch_selection_test")

    executorch_selection_test(name = "kernels_test", selection = ":model_ops", deps = [":kernels", ":custom_kernels"])
    ```

    A kernel library registers the selected operators that it has, and leaves the rest to other libraries. This test links
    all of a program's libraries, and fails for [each operator that none of them has](executorch.md#checking-a-selection).
    """
    _selection_test(read_attributes(EXECUTORCH_SELECTION_TEST, name, kwargs))

def _selection_test(attrs):
    name = attrs.name
    private = attrs.private | {"testonly": True}
    source = name + "_sources/" + SELECTION_TEST_SOURCE
    selection_flags(name = name + "/selection", selection = attrs.selection, **private)
    directory_genrule(
        name = name + "/generate",
        step = "executorch-check $(SELECTION)",
        variables = [name + "/selection"],
        arguments = selection_test_arguments(attrs),
        outs = [source],
        message = "Generating the check of the selection",
        **private
    )
    cc_test(
        name = name,
        srcs = [source],
        deps = attrs.deps,
        copts = SELECTION_TEST_COPTS + attrs.copts,
        # The test is linked statically, as the program's `cc_binary` is.
        linkstatic = True,
        size = "small",
        **attrs.common
    )
