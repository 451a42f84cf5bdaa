"""Random edits of a schema or a formula alone, which reach deeper into their parsers than edits of a whole file."""

import json
import random
import re

from tests.support.libraries import write_files
from tests.support.random_schemas import random_schema
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.types import BASE_TYPES

_ODD = [*"?!*&'\"\\#:;,.-+()[]{}|<>=/ \t\n_0é٣\xa0\x00", "->", "::", "9" * 30, "(" * 300, "a::" * 300, " " * 300]
_IN_SCHEMAS = [*BASE_TYPES, "[]", "[2]", "(a!)", "(a)", "(a -> *)", "=None", "=1", "1e5", "self", "out", ", *", "()"]
_IN_FORMULAS = [
    *("grad", "grads", "grads[1]", "grad_input_mask", "[0]", "[7]", "self", "self_p", "self_t", "bias_t", "list_p"),
    *("result", "result0", "extra", "original_self_p", ".sizes()", ".dim()", "at::", "//", "/*", "*/", 'R"('),
    *("auto_linear", "auto_element_wise", "non_differentiable", "not_implemented", "retain_variables"),
]
_FORMULAS = {
    "self": "grad * self.cos() / at::sum(result0, {dim}) + self.sym_size(0)",
    "bias, list": 'helper(grad, bias, list, grad_input_mask, "a, \\"b") /* dim */',
    "result0": "self_t * result0 + (bias_t.defined() ? bias_p : list_t[0])",
}
_OPERATOR = """\
- func: f(Tensor self, Tensor? bias, Tensor[] list, int dim) -> (Tensor, Tensor extra)
  dispatch: {CPU: f_cpu}
"""


def _edited(rng, text, words):
    tokens = re.findall(r"\w+|.", text, re.S)
    for _ in range(rng.choice([1, 1, 2, 4])):
        index = rng.randrange(len(tokens) + 1)
        tokens[index : index + rng.choice([0, 1, 1, 3])] = [rng.choice(rng.choice([_ODD, words, tokens or [""], [""]]))]
    return "".join(tokens)


def try_schema(seed):
    """Returns the schema if it is accepted. It must then print as something that means the same."""
    rng = random.Random(seed)
    text = _edited(rng, random_schema(rng), _IN_SCHEMAS)
    try:
        func = read_schema(Node(text, None))
    except Fault as fault:
        assert all(0 <= (each.offset or 0) <= len(text) for each in (fault, *fault.others)), text
        return None
    assert read_schema(Node(str(func), None)) == func, text
    return func


def formula_command(seed, folder):
    """Writes a library with one edited formula, and returns the command that generates it."""
    rng = random.Random(seed)
    key = rng.choice(list(_FORMULAS))
    entry = {"name": "f", "output_differentiability": ["True", "False"], **_FORMULAS}
    entry[key] = _edited(rng, entry[key], _IN_FORMULAS)
    write_files(folder, {"f.yaml": _OPERATOR, "d.yaml": json.dumps([entry])})
    return ["library", folder / "f.yaml", "--derivatives", folder / "d.yaml", "--namespace", "m", "-d", folder / "out"]
