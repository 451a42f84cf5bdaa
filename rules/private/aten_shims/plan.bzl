"""Names the files of AOTInductor's C shims. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:shards.bzl", "shard_counts", "shard_flags", "shard_names")
load("//rules/private/aten:plan.bzl", "add_on_plan")

# These shims call the dispatcher, and so need no dispatch key.
_DISPATCHED = "aten"

DEFAULT_SHIM_SHARDS = {"CPU": 2, "CUDA": 2, "MPS": 1, "XPU": 1, _DISPATCHED: 1}

def plan_shims(attrs, aten_plan):
    """Checks the attribute `aoti_shards`, and names the generated files.

    Args:
      attrs: The attributes of `aten_sources` or `aten_library`.
      aten_plan: The result of `plan_aten`.

    Returns:
      A struct with the `add_on_plan` as `files`, and as `sources_by_key` the names of each key's sources.
    """
    keys = aten_plan.keys + [_DISPATCHED]
    counts = shard_counts("aoti_shards", attrs.aoti_shards, {key: n for key, n in DEFAULT_SHIM_SHARDS.items() if key in keys})
    sources_by_key = {key: shard_names("c_shim_" + key.lower(), count) for key, count in counts.items()}
    files = add_on_plan(
        arguments = shard_flags(counts, flag = "--shim-shards"),
        sources = [source for sources in sources_by_key.values() for source in sources],
        headers = ["torch/csrc/inductor/aoti_torch/generated/c_shim_%s.h" % key.lower() for key in counts],
    )
    return struct(files = files, sources_by_key = sources_by_key)
