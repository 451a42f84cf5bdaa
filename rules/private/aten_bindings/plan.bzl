"""Names the files of the Python bindings. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:shards.bzl", "shard_names")
load("//rules/private/aten:plan.bzl", "add_on_plan")

# pybind11's types are hidden, and so must be all that holds one.
BINDINGS_COPTS = ["-fvisibility=hidden"]

_SUBMODULES = ["fft", "linalg", "nested", "nn", "sparse", "special"]

# PyTorch's hand-written code calls each of the three shards by its number.
_FUNCTIONS = shard_names("python_torch_functions", 3) + ["python_%s_functions" % name for name in _SUBMODULES]

# The first has the classes of all autograd nodes, and the others are nearly empty.
_NODES = shard_names("python_functions", 5)

_OTHERS = [
    "python_variable_methods",
    "python_return_types",
    "python_enum_tag",
    "ViewMetaClassesPythonBinding",
]

BINDINGS_PLAN = add_on_plan(
    sources = _FUNCTIONS + _NODES + _OTHERS,
    headers = ["torch/csrc/autograd/generated/%s.h" % name for name in ["python_functions", "python_return_types"]],
    other_files = ["annotated_fn_args.py"],
)
