"""A test that each selected ExecuTorch operator has a kernel in some linked library."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets")
load("//rules/buck/private:generator.bzl", "FIND_SELECTIONS", "run_generator", "words")
load("//rules/private/executorch:plan.bzl", "CHECK_COPTS", "CHECK_SOURCE", "check_arguments")

def executorch_selection_test(*, name, selection, deps, registration_functions = [], copts = [], **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel."""
    check_common("executorch_selection_test", kwargs)
    arguments = check_arguments(selection = selection, registration_functions = registration_functions)
    run_generator(
        name = name + "/generate",
        srcs = {"selection": selection},
        prologue = FIND_SELECTIONS,
        arguments = 'executorch-check %s -d "$OUT" "${selections[@]}"' % words(arguments),
        outs = {CHECK_SOURCE: CHECK_SOURCE},
        packages = True,
        **for_inner_targets(kwargs)
    )

    # With no framework: the program has its own `main`.
    native.cxx_test(
        name = name,
        srcs = [":%s/generate[%s]" % (name, CHECK_SOURCE)],
        deps = deps,
        compiler_flags = CHECK_COPTS + copts,
        use_default_test_main = False,
        **kwargs
    )
