"""PyTorch's format for a list of operators. Plain Starlark: nothing here is particular to Bazel."""

def selection_of(ops, external_ops):
    """Returns what a selection file holds for these attributes of `torch_op_selection`."""
    external = {"external_ops": sorted(external_ops)} if external_ops else {}
    return {"operators": _operators(ops)} | external

def _operators(ops):
    operators = {}
    for op in ops:
        namespace, _, name = op.partition("::")
        parts = [namespace] + name.split(".", 1)
        if not all([part.replace("_", "x").isalnum() for part in parts]):
            fail("`ops` has {}; write a name such as \"aten::add\" or \"aten::add.Tensor\"".format(repr(op)))

        # The format spells the unnamed overload as the bare name, and so does not tell it from "every overload".
        key = op.removesuffix(".default")
        operators[key] = {"include_all_overloads": "." not in key and key in ops}
    return {key: operators[key] for key in sorted(operators)}
