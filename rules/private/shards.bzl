"""Names and counts shards as the generator does. Buck2's macros load this file too, so it uses nothing of Bazel's."""

load(":checks.bzl", "check_names")

def shard_names(stem, count):
    """Returns the names of a file's shards: `stem_0`, `stem_1` and so on."""
    return ["%s_%d" % (stem, number) for number in range(count)]

def shard_names_if_split(stem, count):
    """Returns the names of a file's shards, where a file that has only one shard keeps its plain name."""
    if count == 1:
        return [stem]
    return shard_names(stem, count)

def check_shard_count(shards):
    """Fails unless the value of a `shards` attribute is a positive integer."""
    if not _is_count(shards):
        fail("`shards` must be a positive integer, not %r" % (shards,))

def shard_counts(attribute, shards, defaults):
    """Checks an attribute that gives several shard counts, and fills in the defaults.

    Args:
      attribute: The attribute's name.
      shards: Its value, such as `{"CPU": 4}`.
      defaults: The default count of everything that can be sharded, by name.

    Returns:
      Every count, by name, in the order of the names.
    """
    if type(shards) != type({}):
        fail("`%s` must be a dict such as {\"%s\": 8}, not %r" % (attribute, sorted(defaults)[0], shards))
    check_names(attribute, list(shards), defaults)
    for name, count in shards.items():
        if not _is_count(count):
            fail("`%s` gives %r for %r, but a count must be a positive integer" % (attribute, count, name))
    return {name: shards.get(name, defaults[name]) for name in sorted(defaults)}

def shard_flags(counts, flag = "--shards"):
    """Passes shard counts to the generator.

    Args:
      counts: The result of `shard_counts`.
      flag: The flag that takes a count.

    Returns:
      The flags.
    """
    flags = []
    for name, count in counts.items():
        flags += [flag, "%s=%d" % (name, count)]
    return flags

def _is_count(value):
    return type(value) == type(1) and value >= 1
