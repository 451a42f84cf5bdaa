"""Checks of the macros' attributes, where Buck2 differs from Bazel."""

load("//rules/private:attributes.bzl", "check_common_attributes")

def check_common(macro, kwargs):
    check_common_attributes(macro, kwargs, ["compatible_with", "labels", "target_compatible_with", "visibility"])

def for_inner_targets(common):
    return common | {"visibility": []}

def named_files(attribute, sources):
    """Names each file, as a macro must before it can write a command.

    Args:
      attribute: The attribute's name.
      sources: Its value: a list of paths and of labels of targets that are named like their files, or a dict by name.

    Returns:
      The path or label of each name.
    """
    if type(sources) == type({}):
        return sources
    if type(sources) not in [type([]), type(())]:
        fail("under Buck2, `%s` must be a plain list or dict, not %r" % (attribute, sources))
    files = {}
    for source in sources:
        name = source.rpartition(":")[2]
        if name in files:
            fail("`%s` has two files named %s; make it a dict, to name them" % (attribute, name))
        files[name] = source
    return files
