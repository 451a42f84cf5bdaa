"""Which files ATen's autograd has. Plain Starlark: nothing here is particular to Bazel."""

load("//rules/private/aten:plan.bzl", "shard_counts")

DEFAULT_AUTOGRAD_SHARDS = {"ADInplaceOrViewType": 2, "Functions": 4, "TraceType": 4, "VariableType": 10}

# Hand-written headers include this one, so any source may read it.
_FACTORIES = "variable_factories"
_HEADERS_READ = {
    "ADInplaceOrViewType": ["ViewFuncs"],
    "Functions": ["Functions"],
    "TraceType": [],
    "VariableType": ["Functions", "VariableType"],
}

def plan_autograd(shards):
    """Checks the attribute `autograd_shards`, and names what is generated.

    Args:
      shards: Shard counts by family, where they differ from the defaults.

    Returns:
      A struct of `arguments` for the generator; `sources`, the names of the headers that each source reads, by its
      name; and `headers`, each header's path under its include root, by its name.
    """
    counts = shard_counts("autograd_shards", shards, DEFAULT_AUTOGRAD_SHARDS)
    sources = {"ViewFuncs": ["ViewFuncs"]}
    for family, count in counts.items():
        sources.update({"%s_%d" % (family, number): _HEADERS_READ[family] + [_FACTORIES] for number in range(count)})
    names = ["Functions", "VariableType", "ViewFuncs", _FACTORIES]
    return struct(
        arguments = [word for item in counts.items() for word in ["--shards", "%s=%d" % item]],
        headers = {name: "torch/csrc/autograd/generated/%s.h" % name for name in names},
        sources = sources,
    )
