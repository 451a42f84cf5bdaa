"""A Ninja build of an operator library. It runs in the folder of the generated files."""

from __future__ import annotations

import io
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from ninja.ninja_syntax import Writer, escape

from torchgen_lib.emit.output import AnyTask
from torchgen_lib.library.outputs import autograd, operators, ufuncs
from torchgen_lib.support.file_manager import generated_comment

# The instruction sets among which ATen's DispatchStub chooses at run time, as in rules/private/instruction_sets.bzl.
X86_64_FLAGS: Mapping[str, Sequence[str]] = {
    "AVX2": ("-mavx2", "-mfma", "-mf16c"),
    "AVX512": ("-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"),
}
# For ufuncs, as in rules/private/flags.bzl, which says what each is for.
UFUNC_FLAGS = ("-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow")
UFUNC_NVCC_FLAGS = ("--fmad=false",)
_LINK = ("-shared", "-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,-rpath,$ORIGIN")
# gcc warns of its own AVX-512 intrinsics.
_QUIET = {"AVX512": ("-Wno-uninitialized", "-Wno-maybe-uninitialized")}
_NVCC = ("-Xcompiler", "-fPIC", "--expt-relaxed-constexpr", "--extended-lambda")


class Cuda(NamedTuple):
    nvcc: str
    includes: Sequence[str]
    libraries: Sequence[str]
    """Empty for a CPU build of torch, against which the CUDA half compiles but does not link."""
    flags: Sequence[str]


class Toolchain(NamedTuple):
    cxx: Sequence[str]
    torch: str
    """The folder with torch's `include` and `lib`."""
    capabilities: Mapping[str, Sequence[str]]
    cxx_flags: Sequence[str]
    link_flags: Sequence[str]
    cuda: Cuda | None


class Generation(NamedTuple):
    command: Sequence[str]
    inputs: Sequence[str]
    tasks: Sequence[AnyTask]
    support_headers: Sequence[str]


class Sources(NamedTuple):
    """The library's own files."""

    cpp: Sequence[str]
    cuda: Sequence[str]
    header_folders: Sequence[str]


class BuildFile(NamedTuple):
    text: str
    products: Sequence[str]
    """The files that the compilers and the linker write."""


def build_file(module: str, generation: Generation, sources: Sources, toolchain: Toolchain) -> BuildFile:
    text = io.StringIO()
    writer = Writer(text, width=1 << 20)  # type: ignore[arg-type]  # Its stubs take the file for a string.
    writer.comment(generated_comment("torchgen-lib ninja"))
    writer.variable("ninja_required_version", "1.7")
    build = _Build(writer, module, generation, sources, toolchain)
    build.write()
    return BuildFile(text.getvalue(), build.products)


def _words(words: Iterable[str]) -> str:
    return escape(shlex.join(words))


def _paths(paths: Iterable[str]) -> list[str]:
    """The writer escapes spaces and colons, but not dollars."""
    return [path.replace("$", "$$") for path in paths]


class _Build:
    def __init__(self, writer: Writer, module: str, generation: Generation, sources: Sources, tools: Toolchain) -> None:
        self._writer = writer
        self._library = f"lib{module}.so"
        self._cuda_library = f"lib{module}_cuda.so"
        self._generation = generation
        self._sources = sources
        self._tools = tools
        self.products: list[str] = []

    def write(self) -> None:
        self._generate()
        self._rules()
        self._cpu_half()
        has_cuda = self._sources.cuda or any(_has_cuda_kernels(task) for task in self._generation.tasks)
        # Its target is there in any case, since the YAML can gain a CUDA kernel after this file is written.
        cuda = self._cuda_half()
        self._writer.default(["generated", self._library, *(cuda if has_cuda else [])])

    def _generate(self) -> None:
        command, inputs, tasks, support_headers = self._generation
        outputs = _paths([*(task.path for task in tasks), *support_headers])
        # The generator leaves a file alone if its text is the same, and `restat` then skips what reads it.
        self._writer.rule("generate", _words(command), "Generating the operators' sources", restat=True)
        self._writer.build(outputs, "generate", _paths(inputs))
        self._writer.build(["generated"], "phony", outputs)
        # Otherwise Ninja stops at an input that is gone, such as a module that a newer generator does not have.
        self._writer.build(_paths(dict.fromkeys(inputs)), "phony")

    def _preprocessor_flags(self) -> list[str]:
        torch = self._tools.torch
        defines = [f"-DHAVE_{name}_CPU_DEFINITION" for name in self._tools.capabilities]
        system = [f"{torch}/include", f"{torch}/include/torch/csrc/api/include"]
        return [
            "-std=c++20",
            "-O2",
            "-DNDEBUG",
            *defines,
            "-Iinclude",
            *(word for path in system for word in ("-isystem", path)),
        ]

    def _quote_folders(self) -> list[str]:
        """Not -I, under which a `math.yaml` would take the place of <math.h>."""
        return [word for folder in (".", *self._sources.header_folders) for word in ("-iquote", folder)]

    def _rules(self) -> None:
        tools = self._tools
        compiler = _words([*tools.cxx, "-fPIC", "-Wno-psabi", *self._preprocessor_flags(), *self._quote_folders()])
        self._compile_rule("cxx", f"{compiler} $flags {_words(tools.cxx_flags)}")
        self._compile_rule("cxx_ufunc", f"{compiler} $flags {_words([*tools.cxx_flags, *UFUNC_FLAGS])}")
        link = f"{_words([*tools.cxx, *_LINK])} -o $out $in $libraries {_words(tools.link_flags)}"
        self._writer.rule("link", link, "Linking $out")

    def _compile_rule(self, name: str, command: str) -> None:
        command += " -MD -MF $out.d -c $in -o $out"
        self._writer.rule(name, command, "Compiling $in", depfile="$out.d", deps="gcc")

    def _compile(self, source: str, flags: Sequence[str] = (), rule: str = "cxx", variant: str = "") -> str:
        """The object's path. A source's own path keeps two of one name apart."""
        target = f"objects/{source.lstrip('/').replace('../', '__/')}{variant}.o"
        self.products.append(target)
        (target, source), variables = _paths([target, source]), {"flags": _words(flags)} if flags else None
        self._writer.build([target], rule, [source], order_only=["generated"], variables=variables)
        return target

    def _generated(self, *outputs: object) -> list[str]:
        return [task.path for task in self._generation.tasks if task.output in outputs]

    def _link(self, library: str, objects: list[str], libraries: Sequence[str], needs: Sequence[str] = ()) -> None:
        self.products.append(library)
        folder = f"{self._tools.torch}/lib"
        words = [f"-Wl,-soname,{library}", *needs, f"-L{folder}", *libraries, "-ltorch_cpu", "-lc10"]
        self._writer.build([library], "link", objects, implicit=list(needs), variables={"libraries": _words(words)})

    def _cpu_half(self) -> None:
        objects = [self._compile(path) for path in self._generated(operators.cpu_source, autograd.source)]
        # With this, a kernel whose signature differs from its declaration is an error, and not an overload.
        objects += [self._compile(path, ["-Werror=missing-declarations"]) for path in self._sources.cpp]
        # The linker keeps the first copy of an inline function, which must be the one that runs on any processor.
        for name, flags in {"DEFAULT": (), **self._tools.capabilities}.items():
            defines = [f"-DCPU_CAPABILITY={name}", f"-DCPU_CAPABILITY_{name}"]
            options = [*defines, *flags, *_QUIET.get(name, ())]
            objects += [
                self._compile(path, options, "cxx_ufunc", f".{name}") for path in self._generated(ufuncs.cpu_source)
            ]
        self._link(self._library, objects, ())

    def _cuda_half(self) -> list[str]:
        """The targets that a library with CUDA kernels builds by default."""
        cuda = self._tools.cuda
        if cuda is None:
            return []
        flags = [word for path in cuda.includes for word in ("-isystem", path)]
        flags += [] if cuda.libraries else ["-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]
        quoted = [word for folder in self._quote_folders() for word in ("-Xcompiler", shlex.quote(folder))]
        # $CXX may have a launcher before the compiler, and options after it.
        host = [self._tools.cxx[0], *takewhile(lambda word: not word.startswith("-"), self._tools.cxx)][-1]
        compiler = [cuda.nvcc, "-ccbin", host, *_NVCC, *self._preprocessor_flags(), *quoted, *flags]
        self._compile_rule("nvcc", f"{_words(compiler)} $flags {_words(cuda.flags)}")
        objects = [self._compile(path, flags) for path in self._generated(operators.cuda_source)]
        objects += [self._compile(path, UFUNC_NVCC_FLAGS, "nvcc") for path in self._generated(ufuncs.cuda_source)]
        objects += [
            self._compile(path, rule="nvcc") if path.endswith(".cu") else self._compile(path, flags)
            for path in self._sources.cuda
        ]
        self._writer.build(["cuda"], "phony", [self._cuda_library] if cuda.libraries else objects)
        if cuda.libraries:
            self._link(self._cuda_library, objects, cuda.libraries, [self._library])
        return ["cuda"] if cuda.libraries else []


def _has_cuda_kernels(task: AnyTask) -> bool:
    """True for a source with the wrapper of a CUDA kernel. A ufunc's CUDA loops have such a wrapper too."""
    return task.output is operators.cuda_source and bool(task.content.registrations)
