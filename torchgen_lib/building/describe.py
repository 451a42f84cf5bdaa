"""Decides which sources of a library are compiled, with which flags, and into which shared libraries."""

from __future__ import annotations

import glob
import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.building import cuda_architectures, flags
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.generation import absolute, describe_generation
from torchgen_lib.building.glue_torches import glue_torches
from torchgen_lib.building.source_files import is_inside
from torchgen_lib.building.steps import Build, Compile, Generation, HeaderFolders, SharedLibrary
from torchgen_lib.building.systems import LINUX
from torchgen_lib.building.toolchain import Cuda, Toolchain, options_in
from torchgen_lib.building.torch_files import Torch
from torchgen_lib.library.outputs.autograd_source import autograd_source
from torchgen_lib.library.outputs.cuda_source import cuda_source
from torchgen_lib.library.outputs.ops_source import ops_source
from torchgen_lib.library.outputs.ufunc_cpu_source import ufunc_cpu_source
from torchgen_lib.library.outputs.ufunc_cuda_source import ufunc_cuda_source
from torchgen_lib.library.stable.abi import glue_library, target_version
from torchgen_lib.library.stable.sources import stable_cuda_source, stable_source

_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc")
# Every CUDA kernel, even a ufunc's, has a wrapper in a `<shard>_cuda.cpp`.
_CUDA_WRAPPERS = (cuda_source, stable_cuda_source)


def describe_build(attributes: Attributes, toolchain: Toolchain, hidden: Mapping[str, str] | None = None) -> Build:
    """Returns the steps that build the library. Raises `InputError` for its YAML, or else `BuildError`.

    A build that will be shipped passes `hidden`: its own folders, each with the name that `__FILE__` and debug
    information get in its place. The folders of torch, Python and CUDA are then hidden too.
    """
    generation = describe_generation(attributes, toolchain.torch.aten)
    describer = _Describer(attributes, toolchain, generation, hidden)
    libraries = [describer.cpu_library()]
    if toolchain.cuda is not None:
        libraries.append(describer.cuda_library(toolchain.cuda))
    libraries += [describer.glue_library(torch) for torch in glue_torches(attributes, toolchain.torch)]
    linked_files = _linked_files(attributes.linkopts)
    libraries = [library._replace(linked_files=linked_files) for library in libraries]
    return Build(generation, libraries, describer.has_cuda_code())


def _linked_files(linkopts: Sequence[str]) -> list[str]:
    """Returns the archives and objects that the options name, by a path or with `-L` and `-l`."""
    words: list[str] = []
    for option in linkopts:
        parts = option.split(",") if option.startswith("-Wl,") else [option]
        for word in parts:
            if words and words[-1] in ("-L", "-l"):
                words[-1] += word
            else:
                words.append(word)
    folders = [word.removeprefix("-L") for word in words if word.startswith("-L")]
    paths = []
    for word in words:
        if word.startswith("-l:"):
            paths += [os.path.join(folder, word.removeprefix("-l:")) for folder in folders]
        elif word.startswith("-l"):
            paths += [os.path.join(folder, f"lib{word.removeprefix('-l')}.a") for folder in folders]
        else:
            paths.append(word)
    return absolute(
        path for path in paths if path.startswith("/") and path.endswith((".a", ".o")) and os.path.isfile(path)
    )


def _compiled(paths: Iterable[str]) -> list[str]:
    """Returns the user's sources, without the headers that are listed among them."""
    return [path for path in absolute(paths) if not path.endswith(_HEADER_ENDINGS)]


class _Describer:
    """Describes the shared libraries of one build."""

    def __init__(
        self, attributes: Attributes, tools: Toolchain, generation: Generation, hidden: Mapping[str, str] | None
    ) -> None:
        self._attributes = attributes
        self._tools = tools
        self._tasks = generation.plan.tasks
        self._hidden = hidden
        # A library lies beside its module. Its name has the package's too, since it is also its SONAME.
        self._folder = posixpath.dirname(attributes.module.replace(".", "/"))
        self._stem = posixpath.join(self._folder, f"lib{attributes.module}")

    def cpu_library(self) -> SharedLibrary:
        torch = self._tools.torch
        if self._attributes.stable_abi:
            generated = self._generated_by(stable_source)
            defines = [f"-DTORCH_TARGET_VERSION={target_version(self._attributes.stable_abi)}"]
            libraries = ["-ltorch_cpu"]
        else:
            special = self._generated_by(ufunc_cpu_source, cuda_source)
            generated = [task.path for task in self._tasks if task.path.endswith(".cpp") and task.path not in special]
            defines = []
            libraries = ["-ltorch_cpu", "-lc10"]
            if not torch.has_own_sleef:
                libraries.append(flags.SLEEF_IF_NEEDED if torch.system is LINUX else "-lsleef")

        # The user's objects come first, so that their custom classes and kernels are registered before ours.
        compiles = [self._cxx(path, torch, defines) for path in (*_compiled(self._attributes.srcs), *generated)]
        compiles += self._ufuncs("DEFAULT", ())
        for name, its_flags in self._tools.instruction_sets.items():
            compiles += self._ufuncs(name, its_flags)
        return SharedLibrary(f"{self._stem}.so", "cpu", torch, compiles, [], self._link_flags(torch, libraries))

    def cuda_library(self, cuda: Cuda) -> SharedLibrary:
        torch = self._tools.torch
        # torch's headers include cuBLAS's. A small toolkit lacks those, but pip installs them beside a CUDA torch.
        site_packages = glob.escape(os.path.dirname(torch.folder))
        includes = [*cuda.includes, *sorted(glob.glob(os.path.join(site_packages, "nvidia", "*", "include")))]
        defines = [] if torch.has_cuda else ["-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]
        libraries = ["-ltorch_cuda", "-ltorch_cpu", *(f"-L{folder}" for folder in cuda.libs), "-lcudart"]
        if self._attributes.stable_abi:
            defines += [f"-DTORCH_TARGET_VERSION={target_version(self._attributes.stable_abi)}", "-DUSE_CUDA"]
        else:
            libraries += ["-lc10_cuda", "-lc10"]

        nvcc_flags = [*defines, *flags.nvcc_flags_for(options_in(self._tools.cxx))]
        if not cuda_architectures.are_chosen_by(self._attributes.nvcc_opts):
            nvcc_flags += cuda_architectures.gencode_flags(cuda.architectures)
        compiles = []
        for path in (*_compiled(self._attributes.cuda_srcs), *self._generated_by(*_CUDA_WRAPPERS)):
            if path.endswith(".cu"):
                compiles.append(self._nvcc(path, nvcc_flags, includes))
            else:
                compiles.append(self._cxx(path, torch, defines, includes))
        for path in self._generated_by(ufunc_cuda_source):
            compiles.append(self._nvcc(path, [*nvcc_flags, *flags.UFUNC_NVCC_FLAGS], includes))

        return SharedLibrary(
            path=f"{self._stem}_cuda.so",
            kind="cuda",
            torch=torch,
            compiles=compiles,
            needs=[f"{self._stem}.so"],
            link_flags=self._link_flags(torch, libraries),
            can_link=torch.has_cuda,
            is_empty=not self.has_cuda_code(),
        )

    def has_cuda_code(self) -> bool:
        has_wrappers = any(task.content for task in self._tasks if task.output in _CUDA_WRAPPERS)
        return has_wrappers or bool(_compiled(self._attributes.cuda_srcs))

    def glue_library(self, torch: Torch) -> SharedLibrary:
        """Returns the part of a library for the stable ABI that needs ATen's C++, and so one version of torch."""
        sources = [*_compiled(self._attributes.glue_srcs), *self._generated_by(ops_source, autograd_source)]
        compiles = [self._cxx(path, torch)._replace(variant=f"torch{torch.minor_version}") for path in sources]
        path = posixpath.join(self._folder, glue_library(self._attributes.module, torch.minor_version))
        return SharedLibrary(path, "glue", torch, compiles, [], self._link_flags(torch, ["-ltorch_cpu", "-lc10"]))

    def _ufuncs(self, instruction_set: str, its_flags: Sequence[str]) -> list[Compile]:
        """Returns the compiles of the CPU loops for one instruction set."""
        first = [f"-DCPU_CAPABILITY={instruction_set}", f"-DCPU_CAPABILITY_{instruction_set}", *its_flags]
        # The step reads only Linux's objects. Elsewhere the linker keeps the first copy of a function, DEFAULT's.
        is_isolated = instruction_set != "DEFAULT" and self._tools.torch.system is LINUX
        compiles = []
        for path in self._generated_by(ufunc_cpu_source):
            plain = self._cxx(path, self._tools.torch, first)
            words = [*plain.flags, *flags.UFUNC_FLAGS]
            compiles.append(plain._replace(flags=words, variant=instruction_set, is_isolated=is_isolated))
        return compiles

    def _cxx(self, source: str, torch: Torch, its_flags: Sequence[str] = (), includes: Sequence[str] = ()) -> Compile:
        headers = self._header_folders(torch, includes)
        words = [*flags.CXX_FLAGS, *self._common_flags(torch), *self._hiding_flags(headers), *its_flags]
        return Compile(source, "cxx", headers, [*words, *self._attributes.copts])

    def _nvcc(self, source: str, its_flags: Sequence[str], includes: Sequence[str]) -> Compile:
        torch = self._tools.torch
        headers = self._header_folders(torch, includes)
        hiding = flags.for_nvccs_host_compiler(self._hiding_flags(headers))
        words = [*flags.NVCC_FLAGS, *self._common_flags(torch), *hiding, *its_flags]
        return Compile(source, "nvcc", headers, [*words, *self._attributes.nvcc_opts])

    def _common_flags(self, torch: Torch) -> list[str]:
        """Returns the flags that both the C++ compiler and nvcc get."""
        capabilities = [f"-DHAVE_{name}_CPU_DEFINITION" for name in self._tools.instruction_sets]
        return [*flags.STANDARD, *self._tools.optimization, *torch.flags, *capabilities]

    def _header_folders(self, torch: Torch, includes: Sequence[str]) -> HeaderFolders:
        attributes = self._attributes
        return HeaderFolders(
            quoted=[".", *dict.fromkeys(os.path.dirname(path) for path in absolute(attributes.code_files))],
            plain=["include", *absolute(attributes.includes)],
            system=[*torch.includes, *self._tools.python_includes, *includes],
        )

    def _hiding_flags(self, headers: HeaderFolders) -> list[str]:
        if self._hidden is None:
            return []
        names = dict.fromkeys(headers.system, "include")
        for folder in (*headers.quoted, *headers.plain):
            if os.path.isabs(folder) and not any(is_inside(folder, known) for known in self._hidden):
                names[folder] = "external"
        names.update(self._hidden)
        # gcc names a system header by its real path if that is shorter.
        names = {os.path.realpath(folder): name for folder, name in names.items()} | names
        # gcc takes the last flag that fits, so a folder must come after the folder that holds it.
        return [f"-ffile-prefix-map={folder}={names[folder]}" for folder in sorted(names)]

    def _link_flags(self, torch: Torch, libraries: Sequence[str]) -> list[str]:
        return [*torch.system.link_flags, f"-L{torch.lib}", *libraries, *self._attributes.linkopts]

    def _generated_by(self, *outputs: object) -> list[str]:
        """Returns the paths of the generated files of these kinds, in the plan's order."""
        return [task.path for task in self._tasks if task.output in outputs]
