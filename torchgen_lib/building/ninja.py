"""Writes the `build.ninja` of an operator library. The build runs in the folder of the generated files."""

from __future__ import annotations

import io
import posixpath
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ninja import ninja_syntax

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.flags import for_nvccs_host_compiler
from torchgen_lib.building.steps import Build, Compile, Generation, SharedLibrary, isolate_command, with_flag
from torchgen_lib.building.toolchain import Toolchain, host_compiler
from torchgen_lib.support.file_manager import generated_comment

_NO_LINE_WRAPPING = 1 << 20


class BuildFile(NamedTuple):
    """A `build.ninja`."""

    text: str
    products: list[str]
    """The files that the compilers and the linker write."""


def build_file(build: Build, toolchain: Toolchain) -> BuildFile:
    """Returns the build, with the targets `generated` and, if the toolchain has CUDA, `cuda`. Raises `BuildError`."""
    text = io.StringIO()
    writer = ninja_syntax.Writer(text, _NO_LINE_WRAPPING)  # type: ignore[arg-type]  # Its stubs ask for a string.
    writer.comment(generated_comment("torchgen-lib ninja"))
    writer.variable("ninja_required_version", "1.7")
    _write_generation(writer, build.generation)
    _write_rules(writer, toolchain)
    products = []
    for library in build.libraries:
        products += _write_library(writer, library)
    writer.default(["generated", *(library.path for library in build.libraries if library.is_default)])
    return BuildFile(text.getvalue(), products)


def _write_generation(writer: ninja_syntax.Writer, generation: Generation) -> None:
    inputs = _escaped(generation.inputs)
    outputs = _escaped(generation.outputs)
    # The generator leaves a file alone if its text is the same, and `restat` then skips what reads it.
    writer.rule("generate", _shell_text(generation.command), "Generating the operators' sources", restat=True)
    writer.build(outputs, "generate", inputs)
    writer.build(["generated"], "phony", outputs)
    # Without this, Ninja stops at an input that is gone, such as a module that a newer generator does not have.
    writer.build(list(dict.fromkeys(inputs)), "phony")


def _write_rules(writer: ninja_syntax.Writer, toolchain: Toolchain) -> None:
    commands = {"cxx": f"{_shell_text(toolchain.cxx)} $flags -MD -MF $out.d -c $in -o $out$afterwards"}
    if toolchain.cuda is not None:
        nvcc = _shell_text([toolchain.cuda.nvcc, "-ccbin", host_compiler(toolchain.cxx)])
        commands["nvcc"] = f"{nvcc} $flags -MD -MF $out.d"
    for name, command in commands.items():
        writer.rule(name, command, "Compiling $in", depfile="$out.d", deps="gcc")
    writer.rule("link", f"{_shell_text(toolchain.cxx)} -shared -o $out $in $flags", "Linking $out")


def _write_library(writer: ninja_syntax.Writer, library: SharedLibrary) -> list[str]:
    """Writes the targets of a shared library, and returns the files that they make."""
    # Ninja starts compiles in the order of the file. If CUDA's headers are missing, a generated source says what to do.
    for step in sorted(library.compiles, key=lambda step: posixpath.isabs(step.source)):
        _write_compile(writer, step)
    objects = [_object_path(step) for step in library.compiles]
    if library.kind == "cuda":
        writer.build(["cuda"], "phony", [library.path] if library.can_link else _escaped(objects))
    if not library.can_link:
        return objects
    system = library.torch.system
    name = system.name_flag + posixpath.basename(library.path)
    words = [name, f"-Wl,-rpath,{system.rpath}", *library.needs, *library.link_flags]
    variables = {"flags": _shell_text(words)}
    others = [*library.needs, *_escaped(library.linked_files)]
    writer.build([library.path], "link", _escaped(objects), implicit=others, variables=variables)
    return [*objects, library.path]


def _object_path(step: Compile) -> str:
    """Returns a path that contains the source's whole path, so that two sources of one name do not collide."""
    variant = f".{step.variant}" if step.variant else ""
    return f"objects/{step.source.lstrip('/')}{variant}.o"


def _write_compile(writer: ninja_syntax.Writer, step: Compile) -> None:
    """Writes the target that compiles one source."""
    path = _object_path(step)
    headers = step.headers
    folders = [*with_flag("-iquote", headers.quoted), *with_flag("-I", headers.plain)]
    folders += with_flag("-isystem", headers.system)
    if step.compiler == "nvcc":
        # nvcc has no -iquote, and splits the values of its own -I at commas.
        words = [*for_nvccs_host_compiler(folders), *step.flags, "-c", _for_nvcc(step.source), "-o", _for_nvcc(path)]
    else:
        words = [*folders, *step.flags]
    variables = {"flags": _shell_text(words)}
    if step.is_isolated:
        variables["afterwards"] = f"$ && {_shell_text([*isolate_command(step.variant), path])}"
    writer.build(
        _escaped([path]), step.compiler, _escaped([step.source]), order_only=["generated"], variables=variables
    )


def _for_nvcc(path: str) -> str:
    """Returns the path of a source or an object escaped, since nvcc puts it between double quotes for a shell."""
    return re.sub(r'[$`"\\]', r"\\\g<0>", path)


def _shell_text(words: Sequence[str]) -> str:
    """Returns a part of a command, quoted for the shell and escaped for Ninja."""
    text = shlex.join(words)
    if "\n" in text:
        word = next(word for word in words if "\n" in word)
        raise BuildError(f"{word!r}: Ninja cannot spell an argument with a line break in it")
    return ninja_syntax.escape(text)


def _escaped(paths: Iterable[str]) -> list[str]:
    """Returns the paths with their dollars escaped. Ninja's writer itself escapes only spaces and colons."""
    escaped = []
    for path in paths:
        if "|" in path or "\n" in path:
            raise BuildError(f"{path}: Ninja cannot spell a path with '|' or a line break in it")
        escaped.append(path.replace("$", "$$"))
    return escaped
