"""Lists of operators for selective builds."""

load("//rules/private:shell.bzl", "make_variable")
load(":format.bzl", "selection_of")

_SelectionInfo = provider(
    doc = "Operators that a program needs.",
    fields = {"files": "A depset of files in PyTorch's selection format. The selection is their union."},
)

def _torch_op_selection_impl(ctx):
    # Written even if empty, since no file at all would select everything.
    own = ctx.actions.declare_file(ctx.label.name + ".selection.json")
    ctx.actions.write(own, json.encode_indent(selection_of(ctx.attr.ops, ctx.attr.external_ops), indent = "  ") + "\n")
    files = depset([own] + ctx.files.srcs, transitive = [dep[_SelectionInfo].files for dep in ctx.attr.deps])
    return [DefaultInfo(files = files), _SelectionInfo(files = files)]

torch_op_selection = rule(
    implementation = _torch_op_selection_impl,
    attrs = {
        "ops": attr.string_list(doc = "Operators: `aten::add` for every overload, or `aten::add.Tensor` for one."),
        "srcs": attr.label_list(allow_files = [".json", ".yaml", ".yml"], doc = "Files in PyTorch's selection format."),
        "deps": attr.label_list(providers = [_SelectionInfo], doc = "Other selections."),
        "external_ops": attr.string_list(doc = "Selected names that are no misspellings: another library defines them."),
    },
    provides = [_SelectionInfo],
    doc = "The operators that something needs: the union of `ops`, `srcs` and `deps`.",
)

def _selection_flags_impl(ctx):
    files = ctx.attr.selection[_SelectionInfo].files if ctx.attr.selection else depset()
    words = [word for file in files.to_list() for word in ["--selection", file.path]]
    if ctx.attr.force_schema_registration:
        words.append("--force-schema-registration")
    if ctx.attr.skip_dispatcher_op_registration:
        words.append("--skip-dispatcher-op-registration")
    return [DefaultInfo(files = files), platform_common.TemplateVariableInfo({"SELECTION": make_variable(words)})]

selection_flags = rule(
    implementation = _selection_flags_impl,
    attrs = {
        "force_schema_registration": attr.bool(doc = "As for `aten_sources`."),
        "selection": attr.label(providers = [_SelectionInfo], doc = "As for `aten_sources`."),
        "skip_dispatcher_op_registration": attr.bool(doc = "As for `aten_sources`."),
    },
    doc = "In a genrule's `toolchains`, brings a selection's files and the plan command's flags as `$(SELECTION)`.",
)
