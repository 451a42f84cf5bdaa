"""Reads the macros' attributes where Buck2 differs from Bazel."""

load("//rules/private:attributes.bzl", read_shared_attributes = "read_attributes")
load("//rules/private:checks.bzl", "is_plain_list")

def read_attributes(signature, name, kwargs):
    """Returns the `attrs` of a macro's call, as Bazel's function of this name does, with Buck2's common attributes."""
    return read_shared_attributes(
        signature,
        name,
        kwargs,
        common_attributes = ["compatible_with", "labels", "target_compatible_with", "visibility"],
        private_visibility = [],
    )

def named_files(attribute, sources):
    """Gives each file of an attribute a name, which a macro needs before it can write a command.

    Args:
      attribute: The attribute's name.
      sources: Its value. That is a list of paths and of targets that are named like their files, or a dict by name.

    Returns:
      The path or label of each file, by its name.
    """
    if type(sources) == type({}):
        return sources
    if not is_plain_list(sources):
        fail("under Buck2, `%s` must be a plain list or dict, not %r" % (attribute, sources))
    files = {}
    for source in sources:
        name = source.rpartition(":")[2]
        if name in files:
            fail("`%s` has two files named %s; make it a dict, to name them" % (attribute, name))
        files[name] = source
    return files
