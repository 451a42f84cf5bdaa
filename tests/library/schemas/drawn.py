"""The drawn operators of one seed, their arguments, and the Python function that each one's kernel calls."""

import random

import torch
from torch.utils._pytree import tree_leaves

from tests.support.grammar import CLASS, WITHOUT_VALUES, Drawer


def is_registrable(schema):
    # The process that builds the library has no such class.
    try:
        torch._C.parse_schema(schema.replace(CLASS, "(int)"), allow_typevars=False)
    except (RuntimeError, IndexError, ValueError):
        return False
    return True


def operators(seed, count):
    """Returns `count` operators that PyTorch registers."""
    drawer = Drawer(random.Random(seed))
    found = []
    while len(found) < count:
        operator = drawer.operator(len(found))
        if is_registrable(operator.schema):
            found.append(operator)
    return found


def value_of(type, rng, new_tensor):
    """Returns a value of the type. `new_tensor()` gives each of its tensors."""
    parts = type.parts
    if type.kind == "?":
        is_absent = parts[0].kind in WITHOUT_VALUES or rng.random() < 0.25
        return None if is_absent else value_of(parts[0], rng, new_tensor)
    if type.kind == "[]":
        return [value_of(parts[0], rng, new_tensor) for _ in range(type.size or rng.choice([1, 2, 2]))]
    if type.kind == "()":
        return tuple(value_of(part, rng, new_tensor) for part in parts)
    if type.kind == "Dict":
        return {value_of(parts[0], rng, new_tensor): value_of(parts[1], rng, new_tensor) for _ in range(2)}
    if type.kind == "Union":
        return value_of(rng.choice(parts), rng, new_tensor)
    if type.kind == "Tensor" or (type.kind == "Any" and rng.random() < 0.5):
        return new_tensor()
    makers = {
        "float": rng.random,
        "bool": lambda: rng.random() < 0.5,
        "SymBool": lambda: rng.random() < 0.5,
        "str": lambda: f"a string that is too long to be stored in line {rng.randrange(9)}",
        "Scalar": lambda: rng.choice([2, 0.5]),
        "complex": lambda: complex(1, rng.random()),
        "ScalarType": lambda: torch.float16,
        "Layout": lambda: torch.strided,
        "MemoryFormat": lambda: torch.channels_last,
        "Device": lambda: torch.device("cpu"),
        "Generator": lambda: torch.default_generator,
        "None": lambda: None,
        "QScheme": lambda: 1,
        "Storage": lambda: torch.UntypedStorage(rng.randrange(9)),
        "Stream": lambda: torch.Stream(device="cpu"),
        CLASS: lambda: torch.classes.myops.Counter(rng.randrange(9)),
    }
    return makers.get(type.kind, lambda: rng.randrange(2, 9))()


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def described(value):
    """Returns plain data that is equal for equal values."""
    if isinstance(value, torch.Tensor):
        return ("tensor", str(value.device), "?" if value.is_meta else value.tolist())
    if isinstance(value, (list, tuple)):
        return [described(item) for item in value]
    if isinstance(value, dict):
        return {repr(key): described(item) for key, item in value.items()}
    if isinstance(value, torch.ScriptObject):
        return ("counter", value.count)
    if isinstance(value, torch.UntypedStorage):
        return ("storage", len(value))
    return "generator" if isinstance(value, torch.Generator) else repr(value)


def compute(operator, arguments):
    """Does what the schema allows: reads every tensor, writes the written ones, and returns a value for each result."""
    total = sum((tensor.sum() * (i + 1) for i, tensor in enumerate(tensors_in(arguments))), start=0)
    for position in operator.written:
        for tensor in tensors_in(arguments[position]):
            tensor.mul_(2).add_(total)
    rng = random.Random(operator.schema)

    def new_tensor():
        return torch.full((2,), float(rng.randrange(9)), device=getattr(total, "device", "cpu")) + total

    results = []
    for result in operator.results:
        source = None if result.source is None else arguments[result.source]
        if result.role == "view":
            results.append(source[1:] if result.type.kind == "Tensor" else [source[:1], source[1:]])
        elif result.role == "argument" and (source is not None or result.type.kind == "?"):
            results.append(source)
        else:
            results.append(value_of(result.type, rng, new_tensor))
    return results[0] if len(results) == 1 else tuple(results) or None
