"""Names the files of ATen's autograd. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:shards.bzl", "shard_counts", "shard_flags", "shard_names")
load("//rules/private/aten:plan.bzl", "add_on_plan")

_HEADERS = ["Functions", "VariableType", "ViewFuncs", "variable_factories"]

# An operator is in one shard of each, and the formulas of other shards may call it. With these counts, all those shards
# together hold under a quarter of the code.
DEFAULT_AUTOGRAD_SHARDS = {
    "ADInplaceOrViewType": 4,
    "Functions": 8,
    "TraceType": 10,
    "VariableType": 10,
}

def plan_autograd(attrs):
    """Checks the attribute `autograd_shards`, and names the generated files.

    Args:
      attrs: The attributes of `aten_sources` or `aten_library`.

    Returns:
      An `add_on_plan`.
    """
    counts = shard_counts("autograd_shards", attrs.autograd_shards, DEFAULT_AUTOGRAD_SHARDS)
    sources = ["ViewFuncs"]
    for name, count in counts.items():
        sources += shard_names(name, count)
    return add_on_plan(
        sources = sources,
        headers = ["torch/csrc/autograd/generated/%s.h" % name for name in _HEADERS],
        arguments = shard_flags(counts, "--autograd-shards"),
    )
