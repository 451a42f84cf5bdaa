"""Writes the `build.ninja` of an operator library. The build runs in the folder of the generated files."""

from __future__ import annotations

import io
import posixpath
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ninja import ninja_syntax

from torchgen_lib.emit.output import AnyTask
from torchgen_lib.library.outputs.cuda_source import cuda_source
from torchgen_lib.library.outputs.ufunc_cpu_source import ufunc_cpu_source
from torchgen_lib.library.outputs.ufunc_cuda_source import ufunc_cuda_source
from torchgen_lib.support.file_manager import generated_comment

# The instruction sets among which ATen's DispatchStub chooses at run time, as in rules/private/instruction_sets.bzl.
X86_64_FLAGS: Mapping[str, Sequence[str]] = {
    "AVX2": ("-mavx2", "-mfma", "-mf16c"),
    "AVX512": ("-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"),
}
# The flags for ufuncs are those of rules/private/flags.bzl, which says what each is for.
UFUNC_FLAGS = ("-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow")
UFUNC_NVCC_FLAGS = ("--fmad=false",)
_NVCC_FLAGS = ("-Xcompiler", "-fPIC", "--expt-relaxed-constexpr", "--extended-lambda")
_LINK_FLAGS = ("-shared", "-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,-rpath,$ORIGIN")
_NO_LINE_WRAPPING = 1 << 20


class Cuda(NamedTuple):
    """The CUDA toolkit."""

    nvcc: str
    includes: Sequence[str]
    """The folders of its headers."""
    libraries: Sequence[str]
    """The linker's flags. They are empty for a CPU build of torch, against which CUDA code compiles but cannot link."""
    flags: Sequence[str]
    """The user's flags for nvcc."""


class Toolchain(NamedTuple):
    """The compilers, and the torch to build against."""

    cxx: Sequence[str]
    """The words of the C++ compiler's command."""
    torch: str
    """The folder with torch's `include` and `lib`."""
    instruction_sets: Mapping[str, Sequence[str]]
    """The flags of each instruction set for which ufuncs are compiled, besides the default one."""
    cxx_flags: Sequence[str]
    link_flags: Sequence[str]
    cuda: Cuda | None
    python_includes: Sequence[str]
    """The folders of `Python.h`, which `<torch/extension.h>` includes."""


class Generation(NamedTuple):
    """The build's first step, which runs the generator."""

    command: Sequence[str]
    inputs: Sequence[str]
    """The files whose change makes it run again."""
    tasks: Sequence[AnyTask]
    support_headers: Sequence[str]
    """The paths of the headers that it writes besides the tasks' files."""


class Sources(NamedTuple):
    """The paths of the library's own files."""

    cpp: Sequence[str]
    cuda: Sequence[str]
    header_folders: Sequence[str]


class BuildFile(NamedTuple):
    """A `build.ninja`."""

    text: str
    products: Sequence[str]
    """The files that the compilers and the linker write."""


def build_file(module: str, generation: Generation, sources: Sources, toolchain: Toolchain) -> BuildFile:
    """Returns the build of `lib<module>.so`, and of `lib<module>_cuda.so` if the toolchain has CUDA."""
    text = io.StringIO()
    writer = ninja_syntax.Writer(text, _NO_LINE_WRAPPING)  # type: ignore[arg-type]  # Its stubs ask for a string.
    writer.comment(generated_comment("torchgen-lib ninja"))
    writer.variable("ninja_required_version", "1.7")
    build = _Build(writer, module, generation, sources, toolchain)
    build.write()
    return BuildFile(text.getvalue(), build.products)


def with_flag(flag: str, values: Iterable[str]) -> list[str]:
    """Returns the flag before each of the values, such as `-isystem a -isystem b`."""
    words = []
    for value in values:
        words += [flag, value]
    return words


def _shell_text(words: Iterable[str]) -> str:
    """Returns a part of a command, quoted for the shell and escaped for Ninja."""
    return ninja_syntax.escape(shlex.join(words))


def _escaped(path: str) -> str:
    """Returns the path with its dollars escaped. Ninja's writer itself escapes only spaces and colons."""
    return path.replace("$", "$$")


def _host_compiler(cxx: Sequence[str]) -> str:
    """Returns the compiler in a command such as `ccache g++ -m64`: the last word before the first option."""
    compiler = cxx[0]
    for word in cxx:
        if word.startswith("-"):
            break
        compiler = word
    return compiler


class _Build:
    """Writes the rules and the targets of one library."""

    def __init__(
        self, writer: ninja_syntax.Writer, module: str, generation: Generation, sources: Sources, tools: Toolchain
    ) -> None:
        self._writer = writer
        # A library lies beside its module. Its name has the package's too, since it is also its SONAME.
        stem = posixpath.join(*module.split(".")[:-1], f"lib{module}")
        self._library = f"{stem}.so"
        self._cuda_library = f"{stem}_cuda.so"
        self._generation = generation
        self._sources = sources
        self._tools = tools
        self.products: list[str] = []

    def write(self) -> None:
        self._write_generation()
        self._write_cpp_rules()
        self._write_cpu_library()
        defaults = ["generated", self._library]
        cuda = self._tools.cuda
        if cuda is not None:
            # The target is there even with no CUDA kernel, since the YAML can gain one after this file is written.
            self._write_cuda_library(cuda)
            if cuda.libraries and self._has_cuda_code():
                defaults.append("cuda")
        self._writer.default(defaults)

    def _has_cuda_code(self) -> bool:
        if self._sources.cuda:
            return True
        # Every CUDA kernel, even a ufunc's, has a wrapper in a `<shard>_cuda.cpp`.
        return any(task.output is cuda_source and task.content for task in self._generation.tasks)

    def _write_generation(self) -> None:
        generation = self._generation
        inputs = [_escaped(path) for path in generation.inputs]
        outputs = [_escaped(task.path) for task in generation.tasks]
        outputs += [_escaped(path) for path in generation.support_headers]
        # The generator leaves a file alone if its text is the same, and `restat` then skips what reads it.
        self._writer.rule("generate", _shell_text(generation.command), "Generating the operators' sources", restat=True)
        self._writer.build(outputs, "generate", inputs)
        self._writer.build(["generated"], "phony", outputs)
        # Without this, Ninja stops at an input that is gone, such as a module that a newer generator does not have.
        self._writer.build(list(dict.fromkeys(inputs)), "phony")

    def _write_cpp_rules(self) -> None:
        tools = self._tools
        compiler = _shell_text([*tools.cxx, "-fPIC", "-Wno-psabi", *self._common_flags(), *self._header_folder_flags()])
        self._write_compile_rule("cxx", compiler, tools.cxx_flags)
        self._write_compile_rule("cxx_ufunc", compiler, [*tools.cxx_flags, *UFUNC_FLAGS])
        linker = _shell_text([*tools.cxx, *_LINK_FLAGS])
        self._writer.rule("link", f"{linker} -o $out $in $libraries {_shell_text(tools.link_flags)}", "Linking $out")

    def _write_cpu_library(self) -> None:
        # The user's objects come first, so that their custom classes and kernels are registered before ours.
        objects = [self._compile(path, "cxx") for path in (*self._sources.cpp, *self._plain_cpu_sources())]
        # DEFAULT comes first. The linker keeps the first copy of an inline function, which must run on any processor.
        objects += self._compile_ufuncs("DEFAULT", ())
        for name, flags in self._tools.instruction_sets.items():
            objects += self._compile_ufuncs(name, flags)
        self._link(self._library, objects)

    def _compile_ufuncs(self, instruction_set: str, its_flags: Sequence[str]) -> list[str]:
        """Writes the targets that compile the CPU loops for one instruction set, and returns their objects."""
        flags = [f"-DCPU_CAPABILITY={instruction_set}", f"-DCPU_CAPABILITY_{instruction_set}", *its_flags]
        if instruction_set == "AVX512":
            # gcc warns of its own AVX-512 intrinsics.
            flags += ["-Wno-uninitialized", "-Wno-maybe-uninitialized"]
        paths = self._generated_by(ufunc_cpu_source)
        return [self._compile(path, "cxx_ufunc", flags, suffix=f".{instruction_set}") for path in paths]

    def _write_cuda_library(self, cuda: Cuda) -> None:
        """Writes the target `cuda`. Against a CPU build of torch, that only compiles."""
        cuda_flags = with_flag("-isystem", cuda.includes)
        if not cuda.libraries:
            cuda_flags.append("-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE")
        nvcc = [cuda.nvcc, "-ccbin", _host_compiler(self._tools.cxx), *_NVCC_FLAGS, *self._common_flags()]
        # nvcc has no -iquote, and gives its host compiler these words through a shell.
        nvcc += with_flag("-Xcompiler", [shlex.quote(word) for word in self._header_folder_flags()])
        self._write_compile_rule("nvcc", _shell_text(nvcc + cuda_flags), cuda.flags)

        objects = []
        for path in self._sources.cuda:
            if path.endswith(".cu"):
                objects.append(self._compile(path, "nvcc"))
            else:
                objects.append(self._compile(path, "cxx", cuda_flags))
        for path in self._generated_by(cuda_source):
            objects.append(self._compile(path, "cxx", cuda_flags))
        for path in self._generated_by(ufunc_cuda_source):
            objects.append(self._compile(path, "nvcc", UFUNC_NVCC_FLAGS))

        if cuda.libraries:
            self._writer.build(["cuda"], "phony", [self._cuda_library])
            self._link(self._cuda_library, objects, cuda.libraries, needs=[self._library])
        else:
            self._writer.build(["cuda"], "phony", objects)

    def _common_flags(self) -> list[str]:
        """Returns the flags that both the C++ compiler and nvcc get."""
        torch = self._tools.torch
        flags = ["-std=c++20", "-O2", "-DNDEBUG"]
        flags += [f"-DHAVE_{name}_CPU_DEFINITION" for name in self._tools.instruction_sets]
        flags.append("-Iinclude")
        flags += with_flag("-isystem", [f"{torch}/include", f"{torch}/include/torch/csrc/api/include"])
        flags += with_flag("-isystem", self._tools.python_includes)
        return flags

    def _header_folder_flags(self) -> list[str]:
        """Returns the flags that find the generated headers and the user's.

        They use -iquote. Under -I, the header of a `math.yaml` would take the place of <math.h>.
        """
        return with_flag("-iquote", [".", *self._sources.header_folders])

    def _plain_cpu_sources(self) -> list[str]:
        """Returns the generated `.cpp` files that need no flags of their own, in the plan's order."""
        special = self._generated_by(ufunc_cpu_source, cuda_source)
        return [task.path for task in self._generation.tasks if task.path.endswith(".cpp") and task.path not in special]

    def _generated_by(self, *outputs: object) -> list[str]:
        """Returns the paths of the generated files of these kinds, in the plan's order."""
        return [task.path for task in self._generation.tasks if task.output in outputs]

    def _write_compile_rule(self, name: str, compiler: str, last_flags: Sequence[str]) -> None:
        command = f"{compiler} $flags {_shell_text(last_flags)} -MD -MF $out.d -c $in -o $out"
        self._writer.rule(name, command, "Compiling $in", depfile="$out.d", deps="gcc")

    def _compile(self, source: str, rule: str, flags: Sequence[str] = (), suffix: str = "") -> str:
        """Writes the target that compiles one source, and returns its object's path, escaped for Ninja."""
        # The object's path contains the source's whole path, so two sources of one name do not collide.
        relative = source.lstrip("/").replace("../", "__/")
        path = f"objects/{relative}{suffix}.o"
        self.products.append(path)
        variables = {"flags": _shell_text(flags)} if flags else None
        self._writer.build([_escaped(path)], rule, [_escaped(source)], order_only=["generated"], variables=variables)
        return _escaped(path)

    def _link(self, library: str, objects: list[str], flags: Sequence[str] = (), needs: Sequence[str] = ()) -> None:
        """Writes the target of a shared library. `needs` are the libraries of this build that it links."""
        self.products.append(library)
        soname = f"-Wl,-soname,{posixpath.basename(library)}"
        words = [soname, *needs, f"-L{self._tools.torch}/lib", *flags, "-ltorch_cpu", "-lc10"]
        variables = {"libraries": _shell_text(words)}
        self._writer.build([library], "link", objects, implicit=list(needs), variables=variables)
