"""Generates an operator library's sources, headers and Python module."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:generator.bzl", "words", "write_parts", "write_plan")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private/library:plan.bzl", "as_list", "check_header", "plan_op_library")

def torch_op_sources(*, name, namespace, ops, derivatives = None, hdrs = [], shards = 1, **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. `:<name>` is a directory of every file."""
    check_common("torch_op_sources", kwargs)
    plan = plan_op_library(name = name, namespace = namespace, ops = ops, shards = shards)
    files = generate_ops(name = name, plan = plan, ops = ops, derivatives = derivatives, hdrs = hdrs, common = kwargs)
    native.filegroup(name = name, srcs = {path.removeprefix(name + "/"): files[file] for file, path in plan.paths.items()}, **kwargs)

def generate_ops(*, name, plan, ops, derivatives, hdrs, common):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_op_library`.
      ops: As for `torch_op_sources`.
      derivatives: As for `torch_op_sources`.
      hdrs: As for `torch_op_sources`.
      common: The common attributes.

    Returns:
      The label of each generated file, by its name.
    """
    private = for_inner_targets(common)
    ops = named_files("ops", ops)
    derivatives = named_files("derivatives", as_list(derivatives))
    hdrs = named_files("hdrs", hdrs)
    for spelling in hdrs:
        check_header(spelling, plan.headers)

    arguments = ["plan-library", "--tags", ".tags.yaml"] + plan.arguments
    arguments += [word for stem, path in zip(plan.stems, ops) for word in ["--ops", stem, path]]
    arguments += [word for path in derivatives for word in ["--derivatives", path]]
    arguments += [word for path in hdrs for word in ["--header", path, path]]
    srcs = ops | derivatives | hdrs | {".tags.yaml": torch("tags_yaml")}
    slices = write_plan(name = name + "/plan", slices = plan.paths, srcs = srcs, arguments = words(arguments), **private)

    files = {}
    for batch, members in plan.batches.items():
        outs = {file: file for file in members}
        files.update(write_parts(name = "%s/generate/%s" % (name, batch), step = "source", slices = slices, outs = outs, **private))
    return files
