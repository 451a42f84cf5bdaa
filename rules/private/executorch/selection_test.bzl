"""A test that each selected ExecuTorch operator has a kernel in some linked library."""

load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:generation.bzl", "plan_genrule")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":plan.bzl", "CHECK_COPTS", "CHECK_SOURCE", "check_arguments")

def executorch_selection_test(*, name, selection, deps, registration_functions = [], copts = [], **kwargs):
    """Links a program's kernel libraries, and asks the runtime for each selected operator.

    Args:
      name: The test's name.
      selection: A `torch_op_selection` of the operators that the program calls.
      deps: The program's kernel libraries, generated or not. They bring the runtime.
      registration_functions: Those of the libraries that register nothing at start-up.
      copts: Options for the C++ compiler, as in `cc_test`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("executorch_selection_test", kwargs)
    private = for_inner_targets(kwargs) | {"testonly": True}
    source = name + "_sources/" + CHECK_SOURCE
    selection_flags(name = name + "/selection", selection = selection, **private)
    plan_genrule(
        name = name + "/generate",
        step = "executorch-check $(SELECTION)",
        variables = [name + "/selection"],
        arguments = check_arguments(selection = selection, registration_functions = registration_functions),
        slices = [source],
        message = "Generating the check of the selection",
        **private
    )

    # Linked statically, as a `cc_binary` is.
    cc_test(name = name, srcs = [source], deps = deps, copts = CHECK_COPTS + copts, linkstatic = True, size = "small", **kwargs)
