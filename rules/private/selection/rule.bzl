"""Lists operators for a selective build."""

load("//rules/private:generation.bzl", "files_and_variable")
load(":attributes.bzl", "TORCH_OP_SELECTION")
load(":format.bzl", "selection_of")

_DECLARED = TORCH_OP_SELECTION.attributes

_SelectionInfo = provider(
    doc = "Holds the operators that a program needs.",
    fields = {"files": "A depset of files in PyTorch's selection format. The selection is their union."},
)

def _torch_op_selection_impl(ctx):
    # The file is written even if it lists nothing, since a step with no selection file selects everything.
    own = ctx.actions.declare_file(ctx.label.name + ".selection.json")
    ctx.actions.write(own, json.encode_indent(selection_of(ctx.attr), indent = "  ") + "\n")
    files = depset([own] + ctx.files.srcs, transitive = [dep[_SelectionInfo].files for dep in ctx.attr.deps])
    return [DefaultInfo(files = files), _SelectionInfo(files = files)]

torch_op_selection = rule(
    implementation = _torch_op_selection_impl,
    attrs = {
        "deps": attr.label_list(providers = [_SelectionInfo], doc = _DECLARED["deps"].doc),
        "external_ops": attr.string_list(doc = _DECLARED["external_ops"].doc),
        "ops": attr.string_list(doc = _DECLARED["ops"].doc),
        "srcs": attr.label_list(allow_files = [".json", ".yaml", ".yml"], doc = _DECLARED["srcs"].doc),
    },
    provides = [_SelectionInfo],
    doc = """Lists operators for a selective build of ATen or ExecuTorch.

    Each part of a program lists the operators that it needs. A selection is the union of its `ops`, `srcs` and `deps`.

    ```starlark
    torch_op_selection(name = "encoder_ops", ops = ["aten::add.Tensor", "aten::mul"])

    torch_op_selection(name = "app_ops", srcs = ["traced_model.yaml"], deps = [":encoder_ops"])

    aten_library(name = "aten", selection = ":app_ops", ufunc_deps = [":ufuncs"])
    ```

    An empty selection selects nothing. A misspelt name in `ops` is reported at its line in `NAME.selection.json`.
    """,
)

def _selection_flags_impl(ctx):
    files = []
    if ctx.attr.selection:
        files = ctx.attr.selection[_SelectionInfo].files.to_list()
    words = []
    for file in files:
        words += ["--selection", file.path]
    if ctx.attr.force_schema_registration:
        words.append("--force-schema-registration")
    if ctx.attr.skip_dispatcher_op_registration:
        words.append("--skip-dispatcher-op-registration")
    return files_and_variable(files, "SELECTION", words)

selection_flags = rule(
    implementation = _selection_flags_impl,
    attrs = {
        "force_schema_registration": attr.bool(doc = "Whether to register the schemas of unselected operators too."),
        "selection": attr.label(providers = [_SelectionInfo], doc = "A `torch_op_selection`, or none for every operator."),
        "skip_dispatcher_op_registration": attr.bool(doc = "Whether to leave out the registration of kernels."),
    },
    doc = "Gives a genrule a selection's files, and the flags for them as `$(SELECTION)`. List it in `toolchains`.",
)
