"""Links generated registrations into a library that PyTorch can load over its own, and tests it."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("//tools:python_test.bzl", "python_test")

_JUMP_STUBS = "//tests/aten/against_stock:jump_stubs.py"
_PYTHON = "@torchgen_python//:environment.sh"
_TORCH = "//third_party/torch:libraries"
_SLOW = ["slow"]

def loadable_library(*, name, **kwargs):
    """A shared library in which every symbol resolves, and calls bind to our definitions before the wheel's."""
    cc_binary(name = name, linkopts = ["-Wl,-z,defs", "-Wl,-Bsymbolic"], linkshared = True, tags = _SLOW, **kwargs)

def library_over_hidden_symbols(*, name, deps, srcs = []):
    """A `loadable_library` that may call what libtorch_cpu.so hides, as code inside it does. Only for tests.

    Args:
      name: The library's file name.
      deps: The libraries to link.
      srcs: Sources that stand in for hidden variables.
    """
    jump_stubs(name = name + ".stubs", into = "libtorch_cpu.so", deps = deps, tags = _SLOW)
    loadable_library(name = name, srcs = srcs + [name + ".stubs.s"], deps = deps + [_TORCH])

def jump_stubs(*, name, into, deps, tags):
    """Writes `NAME.s`, which defines each function that `deps` call and that the wheel's library `into` hides."""
    unresolved = name + ".unresolved.so"
    cc_binary(name = unresolved, linkshared = True, tags = tags, deps = deps)
    native.genrule(
        name = name,
        srcs = [unresolved],
        outs = [name + ".s"],
        cmd = "sh $(location {}) -I -B $(location {}) $(NM) {} $< > $@".format(_PYTHON, _JUMP_STUBS, into),
        tags = tags,
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
        # The distances hold for one build of torch.
        tools = [_PYTHON, _JUMP_STUBS, "@torchgen_python//:installed.txt"],
    )

def key_test(*, name, library):
    """Runs the module `name`, from this package's `:modules`, on the library."""
    python_test(
        name = name,
        timeout = "eternal",
        args = [name, "$(rootpath {})".format(library)],
        data = [library],
        main = "//tests/aten/against_stock:main.py",
        tags = _SLOW,
        deps = [":modules"],
    )
