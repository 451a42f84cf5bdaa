"""Reads the file that PyTorch's CMake calls `SELECTED_OP_LIST`, which has one of two forms."""

from __future__ import annotations

from torchgen_lib.load.selection import OPERATOR_NAME, parse_selection_yaml, selection_of_names
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_list, as_word
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Location


def parse_operator_list(path: str) -> Selection:
    """Returns the selection in a plain list of names, or in the mapping that a tracing-based build has instead."""
    document = Document(path)
    if isinstance(document.root.value, dict):
        return parse_selection_yaml(path)
    written = []
    layout = "a list of operators, with lines such as `- aten::add`"
    for node in document.attempt(lambda root: as_list(root, layout), document.root, []):
        if name := document.attempt(_full_name, node, None):
            place = document.diagnose(Fault(node, "")).location
            written.append(SelectedName(name, "." not in name, place))
    document.raise_if_faulty()
    return selection_of_names([name.text for name in written], Location(path))._replace(written=tuple(written))


def _full_name(node: Node) -> str:
    word = as_word(node)
    if not OPERATOR_NAME.fullmatch(word.text):
        raise word.fault(f"'{word.text}' is not an operator's full name", "write it as in `aten::add.Tensor`")
    return word.text
