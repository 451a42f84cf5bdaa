"""Writes a backend for the build rules: exactly the files that the rule has declared.

The command line is `backend-files backend|lazy --outs FILE... -- FLAGS`. FLAGS are those of `torchgen-lib backend` or
`torchgen-lib lazy`, without the output folder.
"""

from __future__ import annotations

import argparse
import importlib
import os
import re
from collections.abc import Mapping, Sequence

from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, did_you_mean

# `RegisterXLA_0.cpp` and `RegisterXLA.cpp` have the dispatch key `XLA` between these two parts.
_AROUND_THE_KEY = re.compile(r"^Register|(_\d+)?\.cpp$")


def main(argv: Sequence[str]) -> int:
    separator = argv.index("--")
    command_name, _outs_flag, *outs = argv[:separator]
    command = importlib.import_module(f"torchgen_lib.cli.{command_name}")
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    command.add_arguments(parser)
    # The command requires an output folder, though this step writes to `outs`.
    flags = parser.parse_args([*argv[separator + 1 :], "-o", "."])

    def write() -> None:
        files = command.generate(flags, parser)
        _check_declared_files(files, [os.path.basename(path) for path in outs], flags.source_yaml)
        # A rule declares the sources of a dispatch key before it can know whether the key has kernels.
        texts = {path: files.get(os.path.basename(path), "// This dispatch key has no kernels.\n") for path in outs}
        write_outputs(".", texts)

    return exit_status(write)


def _check_declared_files(files: Mapping[str, str], declared: Sequence[str], source_yaml: str) -> None:
    """Raises `InputError` if the rule does not declare a generated file, or declares one of an unknown dispatch key."""
    header = next(iter(files))
    for name in files:
        if name not in declared:
            # The header is named after the backend. If it is declared, `backend` is right and a key must be missing.
            attribute = "dispatch_keys" if header in declared else "backend"
            message = f"this backend needs {name}, which the rule does not declare"
            raise InputError(Diagnostic(Location(source_yaml), message, f"change the attribute `{attribute}`"))
    for name in declared:
        key = _AROUND_THE_KEY.sub("", name)
        # The rule declares an autograd key's source for any backend, even one that has no such key.
        if name not in files and key.removeprefix("Autograd") not in BACKEND_KEYS:
            message = f"the attribute `dispatch_keys` has '{key}', which is no dispatch key"
            raise InputError(Diagnostic(Location(source_yaml, 0), message, did_you_mean(key, BACKEND_KEYS)))
