"""Builds the JSON Schema of an operator file from the table of keys.

The schema checks each value alone; rules between values are left to the loader. It uses draft 7, which every editor
reads.
"""

from __future__ import annotations

import json
from collections.abc import Collection

from torchgen_lib.load.json_shapes import Shape, mapping
from torchgen_lib.load.keys import Key, keys_with_tags
from torchgen_lib.load.value_kinds import SWITCH, shared_shapes


def operator_file_schema(tags: Collection[str]) -> str:
    """Returns the JSON text of the schema, for a PyTorch that has these tags."""
    keys = keys_with_tags(tags)
    entry = mapping({name: _shape_of(keys[name]) for name in sorted(keys)})
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "PyTorch operators",
        "description": "An operator file of rules_torchgen, or ATen's native_functions.yaml.",
        "type": "array",
        "items": {**entry, "required": ["func"]},
        "definitions": shared_shapes(),
    }
    return json.dumps(schema, indent=2)


def _shape_of(key: Key) -> Shape:
    shape = {"description": key.description, **key.kind.shape}
    if key.kind is SWITCH:
        shape["default"] = key.default
    return shape
