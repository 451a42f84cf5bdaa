"""`torchgen-lib COMMAND`."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence
from types import ModuleType

from torchgen_lib import __version__
from torchgen_lib.cli.flags import StoreWithoutLoss
from torchgen_lib.cli.running import FORMATS, PROGRAM, exit_status
from torchgen_lib.support.diagnostics import did_you_mean

COMMANDS = {
    "library": "generate a library of your own operators",
    "ninja": "write a Ninja build of such a library",
    "aten": "generate ATen's headers and sources from native_functions.yaml",
    "autograd": "generate ATen's backward nodes and autograd kernels from derivatives.yaml",
    "backend": "generate the declarations and registrations of an out-of-tree backend",
    "lazy": "generate a lazy backend's IR nodes and kernels",
    "executorch": "generate the registration of ExecuTorch kernels",
    "executorch-check": "generate a program that checks that each selected operator has a kernel",
    "check": "report the faults in YAML files of any kind, and write nothing",
    "explain": "follow an operator from its declaration to the code that runs",
    "schema": "print the JSON Schema of an operator file, for an editor",
}
_DESCRIPTION = """\
Generates C++ and CUDA for PyTorch from operator declarations.

commands:
{commands}

`{program} COMMAND --help` has a command's flags, and an example."""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    flags = argparse.Namespace(format=FORMATS[0])
    # Importing a command takes long enough to be interrupted, so that is part of the run.
    return exit_status(lambda: _run(_command_name(arguments), arguments[1:], flags), lambda: flags.format)


def _command_name(arguments: Sequence[str]) -> str:
    commands = "\n".join(f"  {name:<18}{summary}" for name, summary in COMMANDS.items())
    parser = _parser(PROGRAM, _DESCRIPTION.format(commands=commands, program=PROGRAM))
    parser.usage = "%(prog)s [-h] [--version] COMMAND ..."
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("command", nargs="?", help=argparse.SUPPRESS)
    name: str | None = parser.parse_args(arguments[:1]).command
    choices = f"the commands are {', '.join(COMMANDS)}"
    if name is None:
        parser.error(f"give a command; {choices}")
    if name not in COMMANDS:
        parser.error(f"unknown command '{name}'; {did_you_mean(name, COMMANDS) or choices}")
    return name


def command_module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name.replace('-', '_')}")


def _run(name: str, arguments: Sequence[str], flags: argparse.Namespace) -> str | None:
    module = command_module(name)
    parser = _parser(f"{PROGRAM} {name}", module.__doc__)
    parser.register("action", None, StoreWithoutLoss)
    module.add_arguments(parser)
    parser.add_argument("--format", choices=FORMATS, help="how faults are printed: text on stderr, or JSON on stdout")
    _, unknown = parser.parse_known_args(arguments, flags)
    if unknown:
        word = unknown[0].split("=")[0]
        hint = did_you_mean(word, parser._option_string_actions, cutoff=0.75) if word.startswith("--") else None
        parser.error(f"{word} is not supported" + (f"; {hint}" if hint else ""))
    result: str | None = module.run(flags, parser)
    return result


def _parser(program: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(program, description=description, formatter_class=_Help, allow_abbrev=False)


class _Help(argparse.RawDescriptionHelpFormatter):
    """Leaves out a flag's second spelling, with underscores."""

    def _format_action_invocation(self, action: argparse.Action) -> str:
        names = [name for name in action.option_strings if "_" not in name]
        shown = argparse.Action(names, action.dest, action.nargs, choices=action.choices, metavar=action.metavar)
        return super()._format_action_invocation(shown if names else action)
