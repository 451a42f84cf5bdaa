"""conda-forge's clang, which is installed into the launcher's cache when first needed."""

from tools.launcher.installation import ensure_conda


def clang():
    """Returns the path of `clang++`. It comes with the headers of its own C and C++ libraries."""
    return ensure_conda("clang", "clangxx==19.1.7") / "bin/clang++"
