"""`torchgen-lib COMMAND`. Each command is a module in this folder, with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import atexit
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

from torchgen_lib import __version__
from torchgen_lib.cli.flags import HelpFormatter, StoreWithoutLoss
from torchgen_lib.cli.running import FORMATS, PROGRAM, exit_status
from torchgen_lib.support.diagnostics import did_you_mean

COMMANDS = {
    "library": "generate a library of your own operators",
    "ninja": "write a Ninja build of such a library",
    "cmake-dir": "print the folder of the CMake package, which builds such a library too",
    "adopt": "write the first operator file of a library that is built already",
    "aten": "generate ATen's headers and sources from native_functions.yaml",
    "autograd": "generate ATen's backward nodes and autograd kernels from derivatives.yaml",
    "bindings": "generate PyTorch's Python bindings for ATen's operators and backward nodes",
    "unboxing": "generate the unboxing of PyTorch's lightweight dispatch",
    "mobile-ops": "generate selected_mobile_ops.h, for a selective build of PyTorch",
    "generate-code": "do all that PyTorch's generate_code.py does: autograd, the bindings and the lazy backend",
    "backend": "generate the declarations and registrations of an out-of-tree backend",
    "lazy": "generate a lazy backend's IR nodes and kernels",
    "executorch": "generate the registration of ExecuTorch kernels",
    "executorch-check": "generate a program that checks that each selected operator has a kernel",
    "check": "report the faults in YAML files of any kind, and write nothing",
    "explain": "follow an operator from its declaration to the code that runs",
    "schema": "print the JSON Schema of an operator file, for an editor",
}
# The commands that load ATen, and leave nothing for Python to close. `lazy` may run the user's subclasses, which could.
_QUICK_TO_EXIT = ("aten", "autograd", "bindings", "generate-code", "backend", "executorch")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    flags = argparse.Namespace(format="text")
    # Parsing is part of the run, since it imports the command, which takes long enough to be interrupted.
    return exit_status(lambda: _run(arguments, flags), lambda: flags.format)


def run_program() -> NoReturn:
    """Runs the command line, and ends the process."""
    status = main()
    # An ordinary exit frees ATen's model object by object.
    if status == 0 and sys.argv[1] in _QUICK_TO_EXIT and not _needs_ordinary_exit():
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)
    sys.exit(status)


def _needs_ordinary_exit() -> bool:
    """True under a profiler or a debugger, or if there is an exit handler, such as one that an `aot.py` has set."""
    if atexit._ncallbacks() or sys.getprofile() or sys.gettrace():
        return True
    if sys.version_info >= (3, 12):  # Here cProfile is one of up to six monitoring tools.
        return any(sys.monitoring.get_tool(number) for number in range(6))
    return False


def command_module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name.replace('-', '_')}")


def _run(arguments: Sequence[str], flags: argparse.Namespace) -> str | None:
    """Parses the arguments into `flags`, runs the command, and returns what it has for stdout."""
    parser = argparse.ArgumentParser(
        PROGRAM,
        description="Generates C++ and CUDA for PyTorch from operator declarations.",
        epilog=f"`{PROGRAM} COMMAND --help` has a command's flags, and an example.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", parser_class=_CommandParser)
    chosen = arguments[0] if arguments and arguments[0] in COMMANDS else None
    for name, summary in COMMANDS.items():
        if chosen in (name, None):  # A parser is slow to make.
            commands.add_parser(name, help=summary, command=name)

    choices = f"the commands are {', '.join(COMMANDS)}"
    # Before Python 3.14, argparse cannot suggest a spelling.
    if arguments and arguments[0] not in COMMANDS and not arguments[0].startswith("-"):
        parser.error(f"unknown command '{arguments[0]}'; {did_you_mean(arguments[0], COMMANDS) or choices}")
    parser.parse_args(arguments, flags)
    if flags.command is None:
        parser.error(f"give a command; {choices}")
    output: str | None = command_module(flags.command).run(flags, commands.choices[flags.command])
    return output


class _CommandParser(argparse.ArgumentParser):
    """The parser of one command. It imports the command only when argparse chooses it, as importing all is slow."""

    def __init__(self, command: str, **settings: Any) -> None:
        super().__init__(formatter_class=HelpFormatter, allow_abbrev=False, **settings)
        self._command = command

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        module = command_module(self._command)
        self.description = module.__doc__
        self.register("action", None, StoreWithoutLoss)
        module.add_arguments(self)
        help = "how faults are printed: text on stderr, or JSON on stdout"
        self.add_argument("--format", choices=FORMATS, default="text", help=help)
        flags, unknown = super().parse_known_args(args, namespace)
        if unknown:
            self.error(self._not_supported(unknown[0]))
        return flags, []

    def _not_supported(self, argument: str) -> str:
        name = argument.partition("=")[0]
        message = f"{name} is not supported"
        if name.startswith("--") and (hint := did_you_mean(name, self._option_string_actions, cutoff=0.75)):
            message += f"; {hint}"
        return message
