"""Links generated bindings into a library that can be loaded beside the wheel's."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("//tests/aten/against_stock:key_test.bzl", "jump_stubs")

def bindings_library(*, name, deps, tags = []):
    """A shared library of `deps` and the loader. It may call what libtorch_python.so hides, as code inside it does."""
    deps = deps + [":loader"]
    jump_stubs(name = name + ".stubs", into = "libtorch_python.so", deps = deps, tags = tags)
    cc_binary(
        name = name,
        srcs = [name + ".stubs.s"],
        # Python's own symbols stay undefined, so it is the loading that finds a missing symbol.
        linkopts = ["-Wl,-Bsymbolic"],
        linkshared = True,
        tags = tags,
        deps = deps + ["//third_party/torch:python_library"],
    )
