"""Writes PyTorch's format for a list of operators. Buck2's macros load this file too, so it uses nothing of Bazel's."""

load("//rules/private:checks.bzl", "is_word")

def selection_of(attrs):
    """Lists a target's own operators in PyTorch's format.

    Args:
      attrs: The attributes of `torch_op_selection`.

    Returns:
      The contents of the selection file, as a dict.
    """
    contents = {"operators": _operators(attrs.ops)}
    if attrs.external_ops:
        contents["external_ops"] = sorted(attrs.external_ops)
    return contents

def _operators(ops):
    operators = {}
    for op in ops:
        namespace, _, name = op.partition("::")
        if not all([is_word(part) for part in [namespace] + name.split(".", 1)]):
            fail("`ops` has {}; write a name such as \"aten::add\" or \"aten::add.Tensor\"".format(repr(op)))

        # In this format, the bare name stands both for the unnamed overload and for every overload. The flag says which.
        key = op.removesuffix(".default")
        operators[key] = {"include_all_overloads": "." not in key and key in ops}
    return {key: operators[key] for key in sorted(operators)}
