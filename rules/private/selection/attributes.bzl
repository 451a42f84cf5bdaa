"""Declares the attributes of `torch_op_selection`, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")

TORCH_OP_SELECTION = signature("torch_op_selection", {
    "name": required("The target's name."),
    "ops": optional(
        [],
        """Operators' names. `aten::mul` selects every overload, `aten::mul.Tensor` selects one, and `aten::mul.default`
        selects the unnamed one.""",
        configurable = True,
    ),
    "srcs": optional(
        [],
        "YAML or JSON files in the format of torchgen's `--op-selection-yaml-path`, which is also ExecuTorch's.",
        configurable = True,
    ),
    "deps": optional([], "Other selections.", configurable = True),
    "external_ops": optional(
        [],
        """Selected names that look [misspelt](selective-builds.md#names-in-a-selection) but are right, because another
        library defines them. The list also covers the names in `srcs` and `deps`.""",
        configurable = True,
    ),
})
