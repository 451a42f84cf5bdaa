"""Lists of operators for selective builds."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:generator.bzl", "words")
load("//rules/private/selection:format.bzl", "selection_of")

def torch_op_selection(*, name, ops = [], srcs = [], deps = [], external_ops = [], **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. The target is a directory, and the selection is the union of all files in it."""
    check_common("torch_op_selection", kwargs)
    native.genrule(
        name = name + "/ops",
        out = "ops.json",
        cmd = 'echo %s > "$OUT"' % words([json.encode(selection_of(ops, external_ops))]),
        **for_inner_targets(kwargs)
    )
    files = {"srcs/" + path: source for path, source in named_files("srcs", srcs).items()}
    selections = {"deps/%d" % index: dep for index, dep in enumerate(deps)}
    native.filegroup(name = name, srcs = {"ops.json": ":%s/ops" % name} | files | selections, **kwargs)
