"""Declares and reads the macros' attributes. Buck2's macros load this file too, so it uses nothing of Bazel's.

Each product's `attributes.bzl` declares its attributes once, with their defaults and their docs. Bazel's macros, Buck2's
macros and docs/rules-reference.md are all made from those declarations.
"""

_BAZEL_COMMON_ATTRIBUTES = ["compatible_with", "tags", "target_compatible_with", "testonly", "visibility"]

def required(doc, *, configurable = False):
    """Declares an attribute that the caller must give. A `configurable` one may be a select() under Bazel."""
    return struct(configurable = configurable, default = None, doc = doc, is_required = True)

def optional(default, doc, *, configurable = False):
    """Declares an attribute with a default. A `configurable` one may be a select() under Bazel."""
    return struct(configurable = configurable, default = default, doc = doc, is_required = False)

def signature(macro, attributes):
    """Declares which attributes the macro of this name has. Assign the result to that name in capitals."""
    return struct(attributes = attributes, macro = macro)

def attribute_values(signature, given, common_attributes = []):
    """Checks the names of a call's arguments, and fills in the defaults.

    Args:
      signature: The macro's `signature`.
      given: The call's keyword arguments.
      common_attributes: The names that the call may use besides those of the signature.

    Returns:
      The value of each of the signature's attributes, by its name.
    """
    known = list(signature.attributes) + common_attributes
    for name in given:
        if name not in known:
            fail("%s has no attribute `%s`. It takes %s" % (signature.macro, name, ", ".join(known)))

    values = {}
    for name, attribute in signature.attributes.items():
        if attribute.is_required and name not in given:
            fail("%s needs the attribute `%s`" % (signature.macro, name))
        values[name] = given.get(name, attribute.default)
    return values

def read_attributes(
        signature,
        name,
        kwargs,
        *,
        common_attributes = _BAZEL_COMMON_ATTRIBUTES,
        private_visibility = ["//visibility:private"]):
    """Turns the arguments of a macro's call into the struct that the rest of the rules call `attrs`.

    Args:
      signature: The macro's `signature`.
      name: The call's `name`.
      kwargs: The call's other arguments.
      common_attributes: The attributes that every rule of the build system takes.
      private_visibility: The `visibility` that hides a target from other packages.

    Returns:
      A struct with a field for each attribute, and two dicts to pass on to rules. `common` holds the common attributes
      that the caller gave, for public targets. `private` holds the same with private visibility, for inner targets.
    """
    values = attribute_values(signature, {"name": name} | kwargs, common_attributes)
    common = {key: value for key, value in kwargs.items() if key in common_attributes}
    return struct(common = common, private = common | {"visibility": private_visibility}, **values)

def as_list(labels):
    """Lets an attribute take one label as well as a list.

    Args:
      labels: None, one label, a list of labels, or a select() of lists.

    Returns:
      A list of labels, or the select().
    """
    if labels == None:
        return []
    if is_label(labels):
        return [labels]
    return labels

def is_label(value):
    """Returns whether the value is one label, as a string or as a `Label`."""
    return type(value) in [type(""), "Label"]
