#!/usr/bin/env python3
"""Compare two trees of generated ATen code by what they declare and register.

    aten_facts.py REFERENCE_DIR CANDIDATE_DIR [--show N] [--only KIND ...]

Layout, comments, function bodies, private helpers and the number of shards are
free. What the rest of PyTorch depends on is not, and that is what is compared:

    header    each header's path, every declaration in it (scope, types,
              parameter names, defaults), the operator headers that an umbrella
              header includes, and the interned symbols
    source    each source file's path, less its shard number, and ATenOpList's entries
    defined   every function that a header declares and a source file defines
    impl      every (namespace, dispatch key, operator) that is registered, how
              often, and whether as a fallthrough. Any operator name written
              inside a TORCH_LIBRARY_IMPL block counts, so a table there is fine
    schema    every schema that is defined, with its tags
    yaml      every entry of Declarations.yaml

A reference fact that the candidate lacks is a fault. So is an extra impl or
schema. Extra headers, declarations and definitions are allowed.
Bodies, includes and #if are not checked here, so a tree that passes can still be
broken: compile it and run it. Exits 0 when nothing differs.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

Fact = tuple[str, str]
KINDS = ("header", "source", "defined", "impl", "schema", "yaml")
EXACT_KINDS = ("impl", "schema", "yaml")

STRING = r'"(?:\\.|[^"\\\n])*"'
NOISE = re.compile(rf"({STRING}|'(?:\\.|[^'\\\n])')|//[^\n]*|/\*.*?\*/|^[ \t]*#(?:\\\n|[^\n])*", re.S | re.M)
TOKEN = re.compile(rf"{STRING}|'(?:\\.|[^'\\\n])'|::|\w+|\S")
LIBRARY = re.compile(r"TORCH_LIBRARY(?:_FRAGMENT)?\s*\(\s*(\w+)|TORCH_LIBRARY_IMPL\s*\(\s*(\w+)\s*,\s*(\w+)")
BRACE = re.compile(rf"{STRING}|[{{}}]")
IMPL = re.compile(r'"(?:\w+::)?([\w.]+)"([^";]*)')
LISTED_OPERATOR = re.compile(r'\{\s*"(aten::\w+)"\s*,\s*"(\w*)"\s*\}')
PARAMETER_NAME = re.compile(r"(?<=[\w&*>]) \w+(?= [,)])")
DEF = re.compile(rf"\.\s*def\s*\(\s*({STRING})\s*(?:,([^;]*))?\)\s*;")
TAG_LIST = re.compile(r"(\w+)\s*=?\s*\{([^{};]*)\}\s*;")
TAG = re.compile(r"Tag::(\w+)")
LISTED = re.compile(r"^#include <ATen/ops/\w+\.h>|\b_\((?:aten|attr), \w+\)", re.M)
# Spellings of one type that differ only in qualification compare equal.
QUALIFIERS = {"at", "c10", "std", "torch"}


def spell(tokens: list[str]) -> str:
    kept = [
        token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if token != "::" and not (token in QUALIFIERS and following == "::")
    ]
    return " ".join(kept)


def skip_braces(tokens: list[str], start: int) -> int:
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] == "{") - (tokens[index] == "}")
        if depth == 0:
            return index + 1
    return len(tokens)


def declarations(code: str) -> Iterator[tuple[list[str], list[str], bool]]:
    """Yields (enclosing scopes, tokens, has a body) for each declaration."""
    tokens = TOKEN.findall(code)
    scopes: list[list[str]] = []
    head: list[str] = []
    parens = index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        parens += (token == "(") - (token == ")")
        if token == ":" and head[-1:] in (["public"], ["protected"], ["private"]):
            head = []
            continue
        if parens or token not in ("{", "}", ";"):
            head.append(token)
            continue
        path = [name for scope in scopes for name in scope]
        if token == "}":
            scopes = scopes[:-1]
        elif token == ";":
            if head:
                yield path, head, False
        elif "namespace" in head:
            names = [t for t in head[head.index("namespace") + 1 :] if t != "::"]
            scopes.append(names or ["(anonymous)"])
        elif "enum" in head:
            end = skip_braces(tokens, index - 1)
            yield path, head + [t for t in tokens[index : end - 1] if t != ","], False
            index = end
        elif "(" not in head and (keywords := [i for i, t in enumerate(head) if t in ("struct", "class")]):
            yield path, head, False
            scopes.append([next((t for t in head[keywords[-1] + 1 :] if not t.endswith("_API")), "?")])
        else:
            index = skip_braces(tokens, index - 1)
            initialisers = [i for i in range(1, len(head)) if head[i - 1 : i + 1] == [")", ":"]]
            yield path, head[: initialisers[0]] if initialisers else head, True
        head = []


def function_name(path: list[str], head: list[str]) -> str:
    start = end = head.index("(") - 1
    while start > 1 and head[start - 1] == "::":
        start -= 2
    return "::".join([*path, *head[start : end + 1 : 2]])


def header_facts(name: str, text: str, code: str) -> Iterator[Fact]:
    yield "header", name
    if not name.startswith("ops/"):
        for item in LISTED.findall(text):
            yield "header", f"{name}: {item}"
    for path, head, has_body in declarations(code):
        if "(anonymous)" not in path and head[:2] != ["using", "namespace"]:
            yield "header", f"{name}: {'::'.join(path)}: {spell(head)}"
            if "(" in head[1:] and not has_body:
                yield "declared", function_name(path, head)


def block_after(code: str, start: int) -> str:
    """Returns the rest of the registration block that starts here, or of the function that holds it."""
    depth = 0
    for match in BRACE.finditer(code, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] == "}" and depth <= 0:
            return code[start : match.end()]
    return code[start:]


def source_facts(name: str, code: str) -> Iterator[Fact]:
    yield "source", re.sub(r"_\d+\.", ".", name)
    if name.endswith("ATenOpList.cpp"):
        for operator, overload in LISTED_OPERATOR.findall(code):
            yield "source", f"{name}: {operator}.{overload}"
    for path, head, has_body in declarations(code):
        if has_body and "(" in head[1:]:
            parameters = PARAMETER_NAME.sub("", spell(head[head.index("(") :]))
            yield "defined", f"{function_name(path, head)} {parameters}"

    tag_lists = {variable: body for variable, body in TAG_LIST.findall(code) if "Tag::" in body}
    for block in LIBRARY.finditer(code):
        body = block_after(code, block.end())
        if dispatch_key := block[3]:
            for operator, kernel in IMPL.findall(body):
                note = " falls through" if "Fallthrough" in kernel else ""
                yield "impl", f"{dispatch_key}: {block[2]}::{operator}{note}"
        for schema, tags in DEF.findall(body):
            yield "schema", f"{block[1]}: {schema} {sorted(TAG.findall(tag_lists.get(tags.strip(), tags)))}"


def yaml_facts(text: str) -> Iterator[Fact]:
    import yaml

    for entry in yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        yield "yaml", f"{entry['schema_string']} {json.dumps(entry, sort_keys=True)}"


def tree_facts(root: Path, kinds: list[str]) -> set[Fact]:
    facts: Counter[Fact] = Counter()
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if path.name == "Declarations.yaml" and "yaml" in kinds:
            facts.update(yaml_facts(path.read_text("utf-8")))
        elif path.suffix in (".h", ".cpp", ".cu") and not path.stem.endswith("Everything"):
            if path.name.startswith("c_shim_"):
                continue
            text = path.read_text("utf-8")
            code = NOISE.sub(lambda match: match[1] or " ", text)
            facts.update(header_facts(name, text, code) if path.suffix == ".h" else source_facts(name, code))
    return {
        (kind, f"{text} ({count} times)" if kind in EXACT_KINDS and count > 1 else text)
        for (kind, text), count in facts.items()
        if kind != "defined" or ("declared", text.split()[0]) in facts
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("candidate", type=Path)
    parser.add_argument("--show", type=int, default=5, help="differences to print for each kind")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS))
    args = parser.parse_args()

    reference, candidate = tree_facts(args.reference, args.only), tree_facts(args.candidate, args.only)
    total = faults = 0
    for kind in args.only:
        wanted = {text for k, text in reference if k == kind}
        found = {text for k, text in candidate if k == kind}
        missing = sorted(wanted - found)
        extra = sorted(found - wanted) if kind in EXACT_KINDS else []
        print(f"{kind:8} {len(wanted) - len(missing)}/{len(wanted)} present, {len(extra)} extra")
        for label, texts in (("missing", missing), ("extra", extra)):
            for text in texts[: args.show]:
                print(f"    {label}: {text[:300]}")
        total += len(wanted)
        faults += len(missing) + len(extra)
    if not total:
        print(f"no generated code in {args.reference}")
        return 2
    print(f"{faults} differences in {total} facts")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
