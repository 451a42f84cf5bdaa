"""Names a shared library for the loader. Buck2's macros load this file too, so it uses nothing of Bazel's."""

def soname(repository, package, file):
    """Returns a SONAME that holds the library's whole label, such as `libsome.package.ops.so`.

    The loader takes two libraries with one SONAME for the same library, so the file's name alone is not enough. A module
    inside a package is the exception. Its name is unique already, and tools such as auditwheel look for a library of a
    wheel by its SONAME.

    Args:
      repository: The name of the Bazel repository or the Buck2 cell. It is empty for Bazel's main repository.
      package: The package's path.
      file: The library's path in the package, such as `libops.so` or `mine/libmine._ops.so`.

    Returns:
      The SONAME.
    """
    parts = (package + "/" + file).removeprefix("/").split("/")
    stem = parts[-1].removeprefix("lib").removesuffix(".so")
    if "." in stem:
        return parts[-1]

    prefix = "lib"
    if repository:
        prefix += _escape(repository) + ".."
    for folder in parts[:-1]:
        prefix += _escape(folder) + "."
    return prefix + stem + ".so"

def _escape(text):
    """Replaces each character that is not a letter, a digit or `_` by its code: `a+b` becomes `a-2b-b`."""
    escaped = ""
    for character in text.elems():
        if character.isalnum() or character == "_":
            escaped += character
        else:
            # The hash of one character is its code.
            escaped += "-%x-" % hash(character)
    return escaped
