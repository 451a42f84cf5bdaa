"""Names the files of ATen's autograd. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:shards.bzl", "shard_counts", "shard_flags", "shard_names")

_HEADERS = ["Functions", "VariableType", "ViewFuncs", "variable_factories"]

# Each source lists the `_HEADERS` that it reads, and its default number of shards, or None if it is never sharded.
# Hand-written headers include variable_factories.h, so most sources read it.
_SOURCES = [
    struct(name = "ViewFuncs", reads = ["ViewFuncs"], shards = None),
    struct(name = "ADInplaceOrViewType", reads = ["ViewFuncs", "variable_factories"], shards = 2),
    struct(name = "Functions", reads = ["Functions", "variable_factories"], shards = 4),
    struct(name = "TraceType", reads = ["variable_factories"], shards = 4),
    struct(name = "VariableType", reads = ["Functions", "VariableType", "variable_factories"], shards = 10),
]

DEFAULT_AUTOGRAD_SHARDS = {source.name: source.shards for source in _SOURCES if source.shards}

def plan_autograd(attrs):
    """Checks the attribute `autograd_shards`, and names the generated files.

    Args:
      attrs: The attributes of `aten_sources` or `aten_library`.

    Returns:
      A struct with these fields:
        arguments: The generator's flags.
        sources: The names of the headers that each source reads, by the source's name.
        headers: Each header's path under its include root, by its name.
    """
    counts = shard_counts("autograd_shards", attrs.autograd_shards, DEFAULT_AUTOGRAD_SHARDS)
    sources = {}
    for source in _SOURCES:
        names = shard_names(source.name, counts[source.name]) if source.shards else [source.name]
        for name in names:
            sources[name] = source.reads
    return struct(
        arguments = shard_flags(counts),
        headers = {name: "torch/csrc/autograd/generated/%s.h" % name for name in _HEADERS},
        sources = sources,
    )
