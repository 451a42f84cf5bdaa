"""The attributes that a macro passes on to its targets."""

_COMMON = ["compatible_with", "tags", "target_compatible_with", "testonly", "visibility"]

def check_common_attributes(macro, kwargs, known = _COMMON):
    """Fails in the macro's name, where an inner target would otherwise fail in its own."""
    for name in kwargs:
        if name not in known:
            fail("{} has no attribute `{}`. Besides its own, it takes {}".format(macro, name, ", ".join(known)))

def for_inner_targets(common):
    return common | {"visibility": ["//visibility:private"]}
