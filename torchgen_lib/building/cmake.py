"""Writes the steps of a build as CMake targets. cmake/TorchOpLibrary.cmake includes the text, and has its helpers.

The flags of an ordinary source go on the target, so they also reach the sources that a project adds later.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.building import flags
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.cuda_checks import check_cuda
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.steps import Build, Compile, SharedLibrary, isolate_command
from torchgen_lib.building.toolchain import Cuda, Toolchain, host_compiler
from torchgen_lib.support.cmake_syntax import quoted
from torchgen_lib.support.file_manager import generated_comment

_ESCAPES = str.maketrans({">": "$<ANGLE-R>", ",": "$<COMMA>"})
_LANGUAGES = {"cxx": "CXX", "nvcc": "CUDA"}
_STANDARD = flags.STANDARD[0].removeprefix("-std=c++")


def targets_file(
    name: str,
    attributes: Attributes,
    toolchain: Toolchain,
    folder: str,
    hidden: Mapping[str, str] | None,
    *,
    is_shipped: bool,
) -> str:
    """Returns the targets of the library `name`, without the user's sources. `folder` is for the generated files."""
    cuda = toolchain.cuda
    # CMake has settings of its own for the optimisation and the architectures.
    toolchain = toolchain._replace(optimization=())
    if cuda is not None:
        toolchain = toolchain._replace(cuda=cuda._replace(architectures=()))
        # This source is never compiled. It makes the description say how a `.cu` file of the project's would be.
        attributes = attributes._replace(cuda_srcs=[*attributes.cuda_srcs, os.path.join(folder, "any.cu")])
    build = describe_build(attributes, toolchain, hidden)
    check_cuda(build, toolchain, is_shipped=is_shipped, remedy="enable the language CUDA in the project")
    return _TargetsWriter(name, build, folder, cuda, host_compiler(toolchain.cxx)).text()


def _architecture_entry(architecture: str) -> str:
    """Returns `90-real` for `sm_90`, and `90-virtual` for `compute_90`."""
    kind, _, number = architecture.partition("_")
    return f"{number}-real" if kind == "sm" else f"{number}-virtual"


def _inside(expression: str, words: Iterable[str]) -> list[str]:
    """Returns each word as the argument of a generator expression, such as `$<BUILD_INTERFACE:word>`."""
    return [f"$<{expression}:{word.translate(_ESCAPES)}>" for word in words]


def _compiled_path(step: Compile, library: SharedLibrary) -> str:
    """Returns the file to compile. CMake compiles a source only once for a target, so a repeated one is copied."""
    if [other.source for other in library.compiles].count(step.source) == 1:
        return step.source
    stem, extension = posixpath.splitext(step.source)
    return f"{stem}.{step.variant}{extension}"


def _link_items(library: SharedLibrary) -> tuple[list[str], list[str], list[str]]:
    """Returns the `-L` flags, the libraries, and the other flags. From a library's whole path CMake finds the RPATH."""
    link_flags = library.link_flags
    ending = library.torch.system.ending
    folders = [word for word in link_flags if word.startswith("-L")]
    libraries = []
    others = []
    for word in link_flags:
        if word.startswith("-l"):
            paths = (f"{folder.removeprefix('-L')}/lib{word.removeprefix('-l')}{ending}" for folder in folders)
            libraries.append(next(filter(os.path.exists, paths), word))
        elif word not in folders:
            others.append(word)
    return folders, libraries, others


class _TargetsWriter:
    """Writes the commands of one `targets.cmake`."""

    def __init__(self, name: str, build: Build, folder: str, cuda: Cuda | None, compiler: str) -> None:
        self._name = name
        self._cuda = cuda
        self._compiler = compiler
        self._build = build
        self._folder = folder
        self._torch = build.libraries[0].torch
        self._lines = [f"# {generated_comment('torch_op_library()')}"]

    def text(self) -> str:
        libraries = self._build.libraries
        torch = self._torch
        self._call("message", "STATUS", f"{self._name} is built against torch {torch.version} in {torch.folder}")
        if torch.has_cuda and not self._targets_of("cuda"):
            self._call("message", "STATUS", f"{self._name} has no CUDA kernels, since CUDA is not enabled")
        self._write_generation()
        for library in libraries:
            self._write_library(library)

        self._call("set", "cuda_target", "".join(self._targets_of("cuda")))
        if self._cuda is not None:
            entries = [_architecture_entry(architecture) for architecture in self._cuda.architectures]
            self._call("set", "architectures", *entries or ["OFF"])
            self._call("set", "nvccs_own_architecture", self._cuda.default_architecture)
            self._call("set", "host_compiler", self._compiler)
        self._call("set", "glue_targets", *self._targets_of("glue") or [""])
        linked = [library for library in libraries if library.can_link]
        self._call("set", "shared_targets", *map(self._target, linked))
        self._call("set", "library_files", *(posixpath.basename(library.path) for library in linked))
        self._call("set", "module", self._build.generation.library.module)
        self._call("set", "python_files", *map(self._path, self._build.generation.python_files))
        self._call("set", "package_folder", posixpath.dirname(libraries[0].path) or ".")
        return "\n".join(self._lines) + "\n"

    def _write_generation(self) -> None:
        """Writes the target `<name>_generate`.

        The generated files are byproducts. Make would touch every output, and then compile them all again.
        """
        generation = self._build.generation
        stamp = self._path("generated.stamp")
        commands = ["COMMAND", *generation.command]
        byproducts = list(generation.outputs)
        for library in self._build.libraries:
            for step in library.compiles:
                path = _compiled_path(step, library)
                if path != step.source:
                    # The copy keeps the source's time, so it too is compiled again only if its text has changed.
                    commands += ["COMMAND", "cp", "-p", "--", step.source, path]
                    byproducts.append(path)
        self._call(
            "add_custom_command",
            *("OUTPUT", stamp),
            *("BYPRODUCTS", *map(self._path, byproducts)),
            *commands,
            *("COMMAND", "touch", stamp),
            *("DEPENDS", *generation.inputs),
            *("WORKING_DIRECTORY", self._folder),
            *("COMMENT", f"Generating the sources of {self._name}"),
            "VERBATIM",
        )
        self._call("add_custom_target", f"{self._name}_generate", "DEPENDS", stamp)

        # The targets stay the same whatever the YAML says. They change with the generator, and with torch.
        inputs = generation.library
        users_files = {*inputs.ops.values(), *inputs.derivatives, *inputs.headers.values()}
        others = [path for path in generation.inputs if path not in users_files]
        self._call("set_property", "DIRECTORY", "APPEND", "PROPERTY", "CMAKE_CONFIGURE_DEPENDS", *others)

    def _write_library(self, library: SharedLibrary) -> None:
        target = self._target(library)
        if library.can_link:
            rpath = library.torch.system.rpath
            self._call("_torchgen_lib_add_shared_library", target, posixpath.basename(library.path), rpath)
            folders, linked, others = _link_items(library)
            self._call("target_link_options", target, "PRIVATE", *_inside("HOST_LINK", folders))
            # A flag may name a library too, and only this command puts it after the objects.
            self._call("target_link_libraries", target, "PUBLIC", *linked, "PRIVATE", *others)
        else:
            self._call("add_library", target, "OBJECT", "EXCLUDE_FROM_ALL")

        if library.kind == "cuda":
            self._call("target_link_libraries", target, "PUBLIC", self._name)
        elif library.kind == "glue":
            # The glue must not inherit the headers of the kernels' torch, which may be another.
            self._call("target_link_libraries", target, "INTERFACE", self._name)
            self._call("add_dependencies", target, self._name)
        self._write_header_folders(target, library)
        self._write_compiles(target, library)
        for variant in dict.fromkeys(step.variant for step in library.compiles if step.is_isolated):
            objects = rf"$<FILTER:$<TARGET_OBJECTS:{target}>,INCLUDE,_ufunc\.{variant}\.cpp\.o$>"
            command = ["COMMAND", *isolate_command(variant), objects, "COMMAND_EXPAND_LISTS", "VERBATIM"]
            self._call("add_custom_command", "TARGET", target, "PRE_LINK", *command)

    def _write_header_folders(self, target: str, library: SharedLibrary) -> None:
        """Writes the include path. Dependents get the generated headers, those of `hdrs`, and torch's."""
        headers = library.compiles[0].headers
        torch_includes = library.torch.includes
        others = [folder for folder in headers.system if folder not in torch_includes]
        plain = _inside("BUILD_INTERFACE", map(self._path, headers.plain))
        self._call("target_include_directories", target, "PUBLIC", *plain)
        self._call("target_include_directories", target, "SYSTEM", "PUBLIC", *torch_includes, "PRIVATE", *others)

        public = {self._folder, *map(os.path.dirname, self._build.generation.library.headers.values())}
        for folder in map(self._path, headers.quoted):
            flag = [f"-iquote{folder}"]
            words = _inside("$<COMPILE_LANGUAGE:CXX>", flag)
            words += _inside("$<COMPILE_LANGUAGE:CUDA>", flags.for_nvccs_host_compiler(flag))
            scope = "PUBLIC" if folder in public else "PRIVATE"
            self._call("target_compile_options", target, scope, *(f"$<BUILD_INTERFACE:{word}>" for word in words))

    def _write_compiles(self, target: str, library: SharedLibrary) -> None:
        """Writes the target's flags, and its generated sources with the flags that only they have."""
        # The first compile of each language has no flags of its own.
        ordinary: dict[str, Sequence[str]] = {}
        for step in library.compiles:
            ordinary.setdefault(step.compiler, step.flags)
        for compiler, words in ordinary.items():
            self._write_flags(target, _LANGUAGES[compiler], words)
        self._call("target_compile_options", target, "INTERFACE", *library.torch.flags)

        generated = [step for step in library.compiles if not os.path.isabs(step.source)]
        paths = [self._path(_compiled_path(step, library)) for step in generated]
        self._call("_torchgen_lib_add_generated", target, *paths)
        for step, path in zip(generated, paths, strict=True):
            own_flags = [word for word in step.flags if word not in ordinary[step.compiler]]
            if own_flags:
                self._call("set_property", "SOURCE", path, "PROPERTY", "COMPILE_OPTIONS", *own_flags)
                self._call("set_property", "SOURCE", path, "PROPERTY", "SKIP_PRECOMPILE_HEADERS", "TRUE")

    def _write_flags(self, target: str, language: str, words: Sequence[str]) -> None:
        in_language = f"$<COMPILE_LANGUAGE:{language}>"
        self._call("_torchgen_lib_require_standard", target, language, _STANDARD)
        # Without a build type CMake does not optimise, and such kernels are of no use.
        options = _inside(f"$<AND:{in_language},$<CONFIG:>>", flags.OPTIMIZED)
        options += _inside(in_language, (word for word in words if word not in flags.STANDARD))
        self._call("target_compile_options", target, "PRIVATE", *options)

    def _target(self, library: SharedLibrary) -> str:
        if library.kind == "cpu":
            return self._name
        if library.kind == "glue" and library.torch.minor_version != self._torch.minor_version:
            return f"{self._name}_glue_{library.torch.minor_version.replace('.', '_')}"
        return f"{self._name}_{library.kind}"

    def _targets_of(self, kind: str) -> list[str]:
        return [self._target(library) for library in self._build.libraries if library.kind == kind]

    def _path(self, path: str) -> str:
        """Returns a path of the description made absolute."""
        return os.path.normpath(os.path.join(self._folder, path))

    def _call(self, command: str, *arguments: str) -> None:
        self._lines.append(command + "(" + "\n  ".join(map(quoted, arguments)) + ")")
