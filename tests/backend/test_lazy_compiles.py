"""Lazy output that examples/lazy does not build is valid C++."""

import os
import re
import subprocess

import pytest
import yaml

from tests.support.awkward_operators import TYPES, chunks, unqualified_names
from tests.support.samples import run
from tests.support.trees import SITE, source_tree
from torchgen_lib import FunctionSchema
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.model import PROPERTIES, meta_key, node_problems
from torchgen_lib.cli.main import main

pytestmark = [pytest.mark.cpp, pytest.mark.slow]
INCLUDE = SITE / "torch/include"
STOCK = INCLUDE / "torch/csrc/lazy/generated"
TORCHSCRIPT = ("--gen-ts-lowerings", "--node-base", "TsNode")


def generate(folder, keys, *flags):
    source = folder / "lazy.yaml"
    source.write_text(yaml.safe_dump({"backend": "Lazy", "cpp_namespace": "mine", **keys}))
    assert main(["lazy", "-s", str(source), "-o", str(folder), *map(str, flags)]) == 0


def check(folder, *files, then=""):
    """Compiles the files as one, so that torch's headers are read once."""
    (folder / "all.cpp").write_text("".join(f'#include "{name}"\n' for name in files) + then)
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", folder / "all.cpp"]
    done = subprocess.run([*command, "-isystem", INCLUDE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:4000]


def nodes_in(header):
    """Each class, with the name of its operator."""
    return set(re.findall(r"^class (\w+) : public TsNode.*?aten::(\w+)", header.read_text(), re.M | re.S))


def test_every_node_of_the_wheel(aten, tmp_path):
    nodes, kernels = nodes_in(STOCK / "LazyIr.h"), (STOCK / "LazyNativeFunctions.h").read_text()
    schemas = [LazyIrSchema(f.func, symint=False) for f in aten.native_functions]
    funcs = [schema.func for schema in schemas if (schema.node_name, schema.aten_name) in nodes]
    keys = {
        "full_codegen": [str(func.name) for func in funcs],
        "symint": [str(func.name) for func in funcs if func.has_symint and f" {func.kernel_name}_symint(" in kernels],
    }
    generate(tmp_path, keys, *TORCHSCRIPT, "--gen-forced-fallback-code")
    assert len(nodes) == (STOCK / "LazyIr.h").read_text().count("\nclass ") > 150
    assert nodes_in(tmp_path / "LazyIr.h") == nodes
    check(tmp_path, "LazyNativeFunctions.cpp", "RegisterLazy.cpp")


def test_a_kernel_for_each_type_of_argument(aten, tmp_path):
    """And for one whose out argument is named `result`."""
    usable = [f for f in aten.native_functions if f.func.tensors and not f.func.mutations]
    by_type = {a.type.text: f for f in usable if not any(node_problems(f.func)) for a in f.func.arguments}
    names = {str(f.func.name) for f in by_type.values()}
    shapes = {f"#define compute_shape_{f.func.kernel_name} any_shapes\n" for f in by_type.values() if not meta_key(f)}
    (tmp_path / "shapes.h").write_text(f"{SHAPE_FUNCTIONS}namespace torch::lazy {{ using ::any_shapes; }}\n")
    (tmp_path / "aliases.h").write_text("".join(sorted(shapes)))
    keys = {"full_codegen": [*sorted(names), "_linalg_det.result"], "extra_headers": ["shapes.h", "aliases.h"]}
    generate(tmp_path, keys, *TORCHSCRIPT, "--shape-inference-hdr=", "--per-operator-headers")
    assert len(by_type) > 30
    check(tmp_path, "LazyNativeFunctions.cpp")


SHAPE_FUNCTIONS = """
#pragma once
#include <torch/csrc/lazy/core/ir.h>
template <class... Arguments>
std::vector<torch::lazy::Shape> any_shapes(const Arguments&...);
"""
ARGUMENTS = "Tensor self, Tensor? bias, Scalar gain, Scalar? limit, int[] size, ScalarType? dtype, str mode, bool flag"


def test_non_native_nodes_of_each_property(tmp_path):
    names = {f"with{name.lower()}": name for name in PROPERTIES}
    aliases = "".join(f"#define compute_shape_{name} any_shapes\n" for name in names)
    (tmp_path / "shapes.h").write_text(SHAPE_FUNCTIONS + aliases)
    nodes = [
        {"func": f"{name}({ARGUMENTS}) -> Tensor", "opkind": "ltc_cast", "properties": [chosen]}
        for name, chosen in names.items()
    ]
    generate(tmp_path, {"extra_headers": "shapes.h", "non_native": nodes}, *TORCHSCRIPT)
    uses = "".join(f"static_assert(sizeof(mine::{name.capitalize()}));\n" for name in names)
    check(tmp_path, "LazyNonNativeIr.h", then=uses)


def test_non_native_nodes_with_every_type_and_awkward_names(tmp_path):
    """The names are all that the code of a node has, less those that `check` refuses."""

    def nodes(groups):
        return [
            {"func": f"n{i}{shapes.lower()}({', '.join(group)}) -> Tensor", "properties": [shapes, "Lower", "CreateFn"]}
            for i, group in enumerate(groups)
            for shapes in ("ShapePrecompute", "ShapeCompute", "ShapeCache")
        ]

    def is_accepted(name):
        path = tmp_path / "one.yaml"
        keys = {"backend": "Lazy", "cpp_namespace": "mine", "non_native": nodes([["Tensor? bias", f"int {name}"]])}
        path.write_text(yaml.safe_dump(keys))
        return run("check", path, "--aten", source_tree(tmp_path / "aten", "[]")) == 0

    generate(tmp_path, {"non_native": nodes([ARGUMENTS.split(", ")])}, *TORCHSCRIPT)
    names = list(filter(is_accepted, sorted(unqualified_names((tmp_path / "LazyNonNativeIr.h").read_text()))))
    assert {"shapes", "function", "node", "kind"} < set(names)
    types = [type for type in TYPES if not any(node_problems(FunctionSchema.parse(f"f({type} a) -> Tensor")))]
    assert "str[]" in types
    groups = [[f"{type} {name}" for name in some] for type in ("int", "Tensor?") for some in chunks(names, 8)]
    groups += chunks([f"{type} a{i}" for i, type in enumerate(types)], 20)
    aliases = "".join(f"#define compute_shape_{n['func'].partition('(')[0]} any_shapes\n" for n in nodes(groups))
    (tmp_path / "shapes.h").write_text(SHAPE_FUNCTIONS + aliases)
    generate(tmp_path, {"extra_headers": "shapes.h", "non_native": nodes(groups)}, *TORCHSCRIPT)
    check(tmp_path, "LazyNonNativeIr.h")


SHAPED_NODES = """
#include <iostream>
#include <torch/csrc/lazy/ts_backend/ts_node.h>
using namespace torch::lazy;
std::vector<Shape> compute_shape_last(const Output& first, const Output& second) {
  return {Shape(at::kFloat, {first.node ? first.shape().size(0) : 0, second.shape().size(0)})};
}
std::vector<Shape> compute_shape_pair(const Output& self) { return {self.shape(), Shape(at::kLong, {7})}; }
#include "LazyNonNativeIr.h"

int main() {
  const NodePtr ones = std::make_shared<TsNode>(OpKind(at::aten::ones), Shape(at::kFloat, {3}), 1);
  const Value x = ones;
  std::cout << mine::Last(std::nullopt, x).shape() << mine::Last(x, x).shape() << mine::Pair(x).shapes();
}
"""


def test_the_shapes_of_a_node_with_an_absent_operand_or_several_results(tmp_path):
    schemas = ["last(Tensor? first, Tensor second) -> Tensor", "pair(Tensor self) -> (Tensor, Tensor)"]
    generate(tmp_path, {"non_native": [{"func": schema} for schema in schemas]}, "--node-base", "TsNode")
    (tmp_path / "main.cpp").write_text(SHAPED_NODES)
    libraries = [f"-L{SITE}/torch/lib", f"-Wl,-rpath,{SITE}/torch/lib", "-ltorch_cpu", "-lc10"]
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-isystem", INCLUDE, "main.cpp", *libraries]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == "Float[0,3]Float[3,3][Float[3], Long[7]]"


XLA_STYLE_HEADER = """
#pragma once
#include <torch/csrc/lazy/core/tensor.h>

namespace mine {
struct Layout {};
struct Context;

class MyNode : public torch::lazy::Node {
 public:
  MyNode(torch::lazy::OpKind, torch::lazy::OpList, const std::function<Layout()>&, size_t, torch::lazy::hash_t);
  torch::lazy::hash_t hash() const override;
  torch::lazy::hash_t shapeHash() const override;
  virtual int Lower(Context*) const;
};

template <class... Arguments>
Layout layout_of(const Arguments&...);
template <class T, class... Arguments>
torch::lazy::NodePtr make_node(Arguments&&... arguments) {
  return std::make_shared<T>(std::forward<Arguments>(arguments)...);
}
void trace(const char* name);

struct MyTensor : torch::lazy::LazyTensor {
  c10::intrusive_ptr<MyTensor> CreateFrom(torch::lazy::Value, const torch::lazy::BackendDevice&);
};
using MyTensorPtr = c10::intrusive_ptr<MyTensor>;

namespace bridge {
template <class... Arguments>
std::optional<torch::lazy::BackendDevice> device_of(const Arguments&...);
torch::lazy::Value unwrap_list(at::ITensorListRef);
MyTensorPtr unwrap(const at::Tensor&, const torch::lazy::BackendDevice&);
MyTensorPtr try_unwrap(const at::Tensor&);
at::Tensor wrap(MyTensorPtr);
template <size_t N>
auto wrap_all(const std::vector<MyTensorPtr>&) -> decltype(std::tuple_cat(std::array<at::Tensor, N>()));
} // namespace bridge
} // namespace mine
"""
XLA_STYLE_SUBCLASSES = """
from torchgen_lib import GenLazyIR, GenLazyNativeFuncDefinition


class GenMyIR(GenLazyIR):
    def lowering_function(self, schema):
        return "int Lower(Context* context) const override;"

    def node_base_ctor_call(self, schema):
        names = ", ".join(a.name for a in schema.filtered_args())
        values = schema.filtered_args(scalars=False)
        operands = ", ".join(f"{a.name}.value_or(kNullValue)" if a.is_optional else a.name for a in values)
        members = ", ".join(a.name for a in schema.filtered_args(values=False))
        return f'''{self.node_base}(torch::lazy::OpKind({schema.symbol}), {{{operands}}},
            [&] {{ return layout_of({names}); }}, {len(schema.returns)}, torch::lazy::MHash({members}))'''


class GenMyKernels(GenLazyNativeFuncDefinition):
    def shape_inference(self, func, schema):
        return f'trace("{func.func.name}");'

    def build_ir_node(self, func, schema):
        make = f"make_node<{schema.node_name}>({schema.node_ctor_inputs})"
        return f"{self.shape_inference(func, schema)} const auto node = {make};"
"""
XLA_STYLE_FLAGS = """
--no-lazy-shape --node-base MyNode --node-base-hdr mine.h --tensor-class mine::MyTensor --tensor-class-hdr mine.h
--backend-namespace mine::bridge --get-tensorlist unwrap_list --get-tensor-or-wrap-number unwrap
--try-get-tensor try_unwrap --create-tensor CreateFrom --create-from-first-tensor --lazy-tensor-ptr MyTensorPtr
--create-aten-from-ltc-tensor bridge::wrap --tuple-aten-from-ltc-tensors bridge::wrap_all
--get-device-fn bridge::device_of --metrics-counter trace(__func__) --per-operator-headers
"""


def test_a_backend_with_its_own_nodes_and_tensors(tmp_path):
    (tmp_path / "mine.h").write_text(XLA_STYLE_HEADER)
    (tmp_path / "mine.py").write_text(XLA_STYLE_SUBCLASSES)
    operators = [
        "addcdiv",
        "binary_cross_entropy",
        "clamp.Tensor",
        "hardtanh_",
        "max.dim",
        "repeat",
        "roll",
        "where.self",
    ]
    keys = {"backend": "XLA", "full_codegen": operators, "symint": ["repeat"], "ir_gen": ["cat"]}
    generate(tmp_path, keys, "--subclasses", tmp_path / "mine.py", *XLA_STYLE_FLAGS.split())
    assert 'trace("roll"); const auto node = make_node<Roll>' in (tmp_path / "XLANativeFunctions.cpp").read_text()
    lowers = "int mine::Roll::Lower(Context*) const { return shifts.size(); }\n"
    check(tmp_path, "XLANativeFunctions.cpp", "RegisterXLA.cpp", then=lowers)
