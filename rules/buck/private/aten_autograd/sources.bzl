"""Generates ATen's autograd sources and headers."""

load("//rules/buck/private:attributes.bzl", "for_inner_targets")
load("//rules/buck/private:generator.bzl", "run_generator", "words")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private/aten_autograd:plan.bzl", "plan_autograd")

_INPUTS = [
    "--native-functions native_functions.yaml --tags tags.yaml --templates templates",
    "--derivatives derivatives.yaml --autograd-templates autograd_templates",
]

def generate_autograd(*, name, aten, derivatives, templates, shards, common):
    # buildifier: disable=function-docstring-args
    # buildifier: disable=function-docstring-return
    """As under Bazel. Returns a struct of the `plan`, and by name the labels of the `sources` and the include `roots`."""
    plan = plan_autograd(shards)
    sources = {each: "src/%s.cpp" % each for each in plan.sources}
    roots = {each: "include/" + each for each in plan.headers}
    run_generator(
        name = name,
        srcs = aten.inputs | {
            "autograd_templates": templates or torch("autograd_templates"),
            "derivatives.yaml": derivatives or torch("derivatives"),
        },
        arguments = " ".join(["autograd"] + _INPUTS + [words(plan.arguments), '-d "$OUT"']),
        outs = {path: path for paths in [sources, roots] for path in paths.values()},
        packages = True,
        **for_inner_targets(common)
    )
    return struct(plan = plan, roots = _labels(name, roots), sources = _labels(name, sources))

def _labels(name, paths):
    return {each: ":%s[%s]" % (name, path) for each, path in paths.items()}
