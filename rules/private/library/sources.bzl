"""Generates an operator library's sources, headers and Python module."""

load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:generation.bzl", "plan_genrule", "source_genrule")
load("//rules/private:paths.bzl", "in_package", "path_in_repository")
load("//rules/private:shell.bzl", "make_variable")
load(":plan.bzl", "as_list", "check_header", "plan_op_library")

def torch_op_sources(*, name, namespace, ops, derivatives = None, hdrs = [], shards = 1, **kwargs):
    """Generates an operator library's sources, headers and Python module, without compiling them.

    `:<name>` is every file. One of them is `:<name>/src/<file>`, `:<name>/include/<file>` or `:<name>.py`.

    Args:
      name: The target's name, the Python module's, and the directory of the C++ files.
      namespace: The operators' namespace, in PyTorch and in C++.
      ops: The YAML files that declare the operators. `foo.yaml` gives `foo.h` and `foo_native.h`.
      derivatives: The YAML file with the derivatives, or a list of them.
      hdrs: Headers with the ufuncs' functions, and with what formulas call.
      shards: Into how many parts to split the sources of each file of `ops`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_op_sources", kwargs)
    plan = plan_op_library(name = name, namespace = namespace, ops = ops, shards = shards)
    generate_ops(name = name, plan = plan, ops = ops, derivatives = derivatives, hdrs = hdrs, common = kwargs)
    native.filegroup(name = name, srcs = plan.paths.values(), **kwargs)

def generate_ops(*, name, plan, ops, derivatives, hdrs, common):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_op_library`.
      ops: As for `torch_op_sources`.
      derivatives: As for `torch_op_sources`.
      hdrs: As for `torch_op_sources`.
      common: The common attributes. Only the named files get its `visibility`.
    """
    private = for_inner_targets(common)
    _op_inputs(
        name = name + "/inputs",
        ops = ops,
        stems = plan.stems,
        derivatives = as_list(derivatives),
        hdrs = hdrs,
        generated_headers = plan.headers,
        **private
    )
    slices = {file: "{}/slices/{}.json".format(name, file) for file in plan.paths}
    plan_genrule(
        name = name + "/plan",
        step = "plan-library $(INPUTS)",
        variables = [name + "/inputs"],
        arguments = plan.arguments,
        slices = slices.values(),
        **private
    )
    for batch, files in plan.batches.items():
        outs = {slices[file]: plan.paths[file] for file in files}
        source_genrule(name = "{}/generate/{}".format(name, batch), outs = outs, **common)

def _op_inputs_impl(ctx):
    words = ["--tags", ctx.file._tags.path]
    for stem, target in zip(ctx.attr.stems, ctx.attr.ops):
        files = target.files.to_list()
        if len(files) != 1:
            fail("each label of `ops` must be one file, but {} has {}".format(target.label, len(files)))
        words += ["--ops", stem, files[0].path]
    for file in ctx.files.derivatives:
        words += ["--derivatives", file.path]
    for file in ctx.files.hdrs:
        spelling = path_in_repository(file).removeprefix(in_package(ctx.label, ""))
        check_header(spelling, ctx.attr.generated_headers)
        words += ["--header", spelling, file.path]
    return [
        DefaultInfo(files = depset([ctx.file._tags] + ctx.files.ops + ctx.files.derivatives + ctx.files.hdrs)),
        platform_common.TemplateVariableInfo({"INPUTS": make_variable(words)}),
    ]

_op_inputs = rule(
    implementation = _op_inputs_impl,
    attrs = {
        "derivatives": attr.label_list(allow_files = True, doc = "As for `torch_op_sources`."),
        "generated_headers": attr.string_list(doc = "The names that `hdrs` must leave free."),
        "hdrs": attr.label_list(allow_files = True, doc = "As for `torch_op_sources`."),
        "ops": attr.label_list(allow_files = True, doc = "As for `torch_op_sources`."),
        "stems": attr.string_list(doc = "For each of `ops`, how its outputs' names begin."),
        "_tags": attr.label(default = "//third_party/torch:tags_yaml", allow_single_file = True),
    },
    doc = "In a genrule's `toolchains`, brings what the plan reads, and its flags for that as `$(INPUTS)`.",
)
