"""Tests that each selected ExecuTorch operator has a kernel in some linked library."""

load("//rules/buck/private:attributes.bzl", "read_attributes")
load("//rules/buck/private:generator.bzl", "words", "write_directory")
load("//rules/private/executorch:attributes.bzl", "EXECUTORCH_SELECTION_TEST")
load("//rules/private/executorch:plan.bzl", "SELECTION_TEST_COPTS", "SELECTION_TEST_SOURCE", "selection_test_arguments")

def executorch_selection_test(*, name, **kwargs):
    """Tests that each selected operator has a kernel in some linked library."""
    attrs = read_attributes(EXECUTORCH_SELECTION_TEST, name, kwargs)
    files = write_directory(
        name = name + "/generate",
        srcs = {},
        selection = attrs.selection,
        arguments = "executorch-check " + words(selection_test_arguments(attrs)),
        outs = {SELECTION_TEST_SOURCE: SELECTION_TEST_SOURCE},
        **attrs.private
    )
    native.cxx_test(
        name = name,
        srcs = [files[SELECTION_TEST_SOURCE]],
        deps = attrs.deps,
        compiler_flags = SELECTION_TEST_COPTS + attrs.copts,
        # The generated program has its own `main`.
        use_default_test_main = False,
        **attrs.common
    )
