"""`torchgen-lib COMMAND`."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

from torchgen_lib import __version__
from torchgen_lib.cli.running import PROGRAM, exit_status

_COMMANDS = {
    "library": "generate a library of your own operators",
    "ninja": "write a Ninja build of such a library",
    "aten": "generate ATen's headers and sources from native_functions.yaml",
    "backend": "generate the declarations and registrations of an out-of-tree backend",
    "lazy": "generate a lazy backend's IR nodes and kernels",
    "executorch": "generate the registration of ExecuTorch kernels",
    "explain": "follow an operator from its declaration to the code that runs",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog=PROGRAM, description="Generates C++ and CUDA for PyTorch from operator declarations.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(arguments[:1]).command

    module = importlib.import_module(f"{__package__}.{name}")
    command = argparse.ArgumentParser(
        prog=f"{PROGRAM} {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.add_arguments(command)
    options, unknown = command.parse_known_args(arguments[1:])
    if unknown:
        command.error(f"{unknown[0].split('=')[0]} is not supported")
    return exit_status(lambda: module.run(options, command))
