"""Writes the first operator file of a library that is built already.

A child process loads the library, which runs the library's code. The file has each schema with its tags and the keys
that have kernels. Its comments say what else the library registers, and what to do with that.

example:
  torchgen-lib adopt mypackage > ops.yaml
"""

from __future__ import annotations

import argparse
import math
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence

from torchgen_lib.adopt.child import Target, load_in_child
from torchgen_lib.adopt.model import BuiltOperator
from torchgen_lib.adopt.operator_file import adopted_file
from torchgen_lib.cli.flags import add_switch
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, did_you_mean

_FILE_SUFFIX = re.compile(r"\.(py|so(\.\d+)*|dylib|dll|pyd)$")
_TAGS_BESIDE_TORCH = os.path.join("torchgen", "packaged", "ATen", "native", "tags.yaml")

_ByNamespace = Mapping[str, Sequence[BuiltOperator]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="LIBRARY", help="a shared library, a .py file or a module; loaded in this order")
    add("--python", default=sys.executable, metavar="PROGRAM", help="the Python that loads them (default: this one)")
    add("--namespace", action="append", default=[], metavar="NS", help="take only this namespace; may be repeated")
    add("-d", "--install-dir", metavar="DIR", help="write DIR/NS.yaml for each namespace, and print nothing")
    add_switch(parser, "--force", "replace the files that are in the way in DIR")
    add("--timeout", type=float, default=300, metavar="SECONDS", help="how long loading may take (default: 300)")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str | None:
    if not 0 < flags.timeout < math.inf:
        parser.error("--timeout takes a positive number of seconds")
    if flags.force and flags.install_dir is None:
        parser.error("--force is for the files of -d")
    if shutil.which(flags.python) is None:
        parser.error(f"--python: {flags.python} is not a program")
    loaded = load_in_child(flags.python, [_target(name, parser) for name in flags.targets], flags.timeout)
    warn(*loaded.warnings)

    namespaces = _chosen(loaded.operators, flags.namespace)
    if len(namespaces) > 1 and flags.install_dir is None:
        help = "a file holds one namespace: choose it with --namespace, or write a file for each with -d"
        raise InputError(fault_without_location(f"there are operators in {_listed(namespaces)}", help))

    tags = os.path.join(os.path.dirname(loaded.torch_folder), _TAGS_BESIDE_TORCH)
    texts = {}
    for namespace, operators in namespaces.items():
        file = adopted_file(operators, loaded.torch_version, tags)
        texts[namespace] = file.text
        for name, reason in file.refused.items():
            warn(fault_without_location(f"the entry of {name} is commented out: {reason}", severity="warning"))
    if flags.install_dir is None:
        (text,) = texts.values()
        return text
    _write(texts, flags.install_dir, flags.force)
    return None


def _target(name: str, parser: argparse.ArgumentParser) -> Target:
    is_module_name = all(part.isidentifier() for part in name.split("."))
    if is_module_name and not _FILE_SUFFIX.search(name):
        return Target("module", name)
    if os.path.isdir(name):
        parser.error(f"{name} is a folder; name a module as `import` does, or give a file")
    if not os.path.isfile(name):
        parser.error(f"{name} is neither a file nor the name of a module")
    return Target("script" if name.endswith(".py") else "library", name)


def _chosen(operators: Sequence[BuiltOperator], wanted: Sequence[str]) -> _ByNamespace:
    """Returns the operators of each wanted namespace, or of every namespace if none is named."""
    namespaces: dict[str, list[BuiltOperator]] = {}
    for operator in operators:
        namespaces.setdefault(operator.namespace, []).append(operator)
    for namespace in wanted:
        if namespace not in namespaces:
            message = f"the library defines no operator in '{namespace}', only in {_listed(namespaces)}"
            raise InputError(fault_without_location(message, did_you_mean(namespace, namespaces)))
    return {namespace: namespaces[namespace] for namespace in wanted or namespaces}


def _listed(namespaces: _ByNamespace) -> str:
    return ", ".join(f"{namespace} ({len(operators)})" for namespace, operators in namespaces.items())


def _write(texts: Mapping[str, str], folder: str, force: bool) -> None:
    """Writes a file for each namespace. Such a file is for the user to edit, so it is not replaced unasked."""
    files = {os.path.join(folder, f"{namespace}.yaml"): text for namespace, text in texts.items()}
    in_the_way = [path for path in files if os.path.lexists(path)]
    if in_the_way and not force:
        help = "write to another folder, or replace it with --force"
        raise InputError(*(Diagnostic(Location(path, 0), "this file exists already", help) for path in in_the_way))
    os.makedirs(folder, exist_ok=True)
    for path, text in files.items():
        write_if_changed(path, f"{text}\n".encode())
