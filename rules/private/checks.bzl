"""Checks the values of attributes. Buck2's macros load this file too, so it uses nothing of Bazel's."""

_CC_EXTENSIONS = ["c++", "cc", "cpp", "cxx"]
_HEADER_EXTENSIONS = ["cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp"]

def is_plain_list(value):
    """Returns whether the value is a list or a tuple. A select() is neither."""
    return type(value) in [type([]), type(())]

def has_only(text, punctuation):
    """Returns whether each character of the text is a letter, a digit or one of `punctuation`."""
    return all([character.isalnum() or character in punctuation for character in text.elems()])

def is_word(value):
    """Returns whether the value is a string of one or more letters, digits and underscores."""
    return type(value) == type("") and value != "" and has_only(value, "_")

def check_type(what, value, *, like):
    """Fails unless the value has the type of `like`. `what` names the value in the message."""
    if type(value) != type(like):
        fail("%s must be a plain %s, not %r" % (what, type(like), value))

def check_identifier(attribute, value, role):
    """Fails unless the value is an identifier. `role` tells the user what the value names."""
    if not is_word(value) or value[0].isdigit():
        fail("`%s` is %r, but it names %s, so it must be an identifier" % (attribute, value, role))

def check_names(attribute, names, known = None):
    """Fails unless an attribute is a list of names without repeats.

    Args:
      attribute: The attribute's name.
      names: Its value.
      known: The names that are allowed. By default, any name is.
    """
    if not is_plain_list(names):
        fail("`%s` is read before analysis, so it must be a plain list of names, not %r" % (attribute, names))
    for index, name in enumerate(names):
        if type(name) != type("") or not name.replace("_", "").isalnum():
            fail("`%s` has %r, which is not a name" % (attribute, name))
        if known != None and name not in known:
            fail("`%s` has %r, which is not one of: %s" % (attribute, name, ", ".join(sorted(known))))
        if name in names[:index]:
            fail("`%s` has %r twice" % (attribute, name))

def check_header(spelling, generated_headers, origin):
    """Fails if a header of `hdrs` has the name of a generated header. `origin` says what generates that one."""
    if spelling in generated_headers:
        fail("`hdrs` has %s, but %s gives a header of that name; rename one" % (spelling, origin))

def is_compiled(attribute, file, has_cuda_srcs = True):
    """Tells a source from a header, and fails for any other file.

    Args:
      attribute: The attribute that lists the file, such as `srcs` or `cuda_srcs`.
      file: The file's name.
      has_cuda_srcs: Whether the macro has a `cuda_srcs` attribute, which the message can then suggest.

    Returns:
      True for a source, and False for a header.
    """
    extension = file.rpartition(".")[2]
    if extension in _CC_EXTENSIONS or (extension == "cu" and attribute == "cuda_srcs"):
        return True
    if extension not in _HEADER_EXTENSIONS:
        place = "`cuda_srcs`" if extension == "cu" and has_cuda_srcs else "a library of `deps`"
        fail("`%s` has %s, which is neither C++ nor a header; it belongs in %s" % (attribute, file, place))
    return False
