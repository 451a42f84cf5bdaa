"""The build rules' step for a backend: it writes exactly the declared files.

`backend-files backend|lazy --outs FILE... -- FLAGS`, with the command's flags but for its output folder.
"""

from __future__ import annotations

import argparse
import importlib
import os
import re
from collections.abc import Mapping, Sequence

from torchgen_lib.backend.model import BACKEND_KEYS
from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, did_you_mean


def main(argv: Sequence[str]) -> int:
    name, _, *outs = argv[: argv.index("--")]
    command = importlib.import_module(f"{__package__}.{name}")
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    command.add_arguments(parser)
    flags = parser.parse_args([*argv[argv.index("--") + 1 :], "-o", "."])
    return exit_status(lambda: write_outputs(".", _declared(command.generate(flags, parser), outs, flags.source_yaml)))


def _declared(files: Mapping[str, str], outs: Sequence[str], source: str) -> dict[str, str]:
    """A rule declares the sources of a key before it can know whether the key has kernels."""
    names = [os.path.basename(path) for path in outs]
    for name in (name for name in files if name not in names):
        attribute = "dispatch_keys" if next(iter(files)) in names else "backend"
        help = f"change the attribute `{attribute}`"
        raise InputError(
            Diagnostic(Location(source), f"this backend needs {name}, which the rule does not declare", help)
        )
    for name in names:
        key = re.sub(r"^Register|(_\d+)?\.cpp$", "", name)
        # The rule declares an autograd key's source for any backend.
        if name not in files and key.removeprefix("Autograd") not in BACKEND_KEYS:
            message = f"the attribute `dispatch_keys` has '{key}', which is no dispatch key"
            raise InputError(Diagnostic(Location(source, 0), message, did_you_mean(key, BACKEND_KEYS)))
    return {
        path: files.get(name, "// This dispatch key has no kernels.\n") for name, path in zip(names, outs, strict=True)
    }
