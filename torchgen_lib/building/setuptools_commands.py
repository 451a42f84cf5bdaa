"""Makes setuptools build a project's libraries, and give its wheel the right tags and requirement."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from setuptools import Command, Distribution

from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.cuda_checks import check_cuda
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.flags import nvcc_flags_for
from torchgen_lib.building.products import check_nothing_is_replaced, install, uninstall
from torchgen_lib.building.pyproject import faults_in_table, read_libraries
from torchgen_lib.building.requirement import torch_requirement
from torchgen_lib.building.runner import built
from torchgen_lib.building.setuptools_hook import PYPROJECT
from torchgen_lib.building.setuptools_packages import discover_packages, keep_sources_out_of_wheel
from torchgen_lib.building.source_files import check_sdist_is_whole, source_files
from torchgen_lib.building.toolchain import find_toolchain, why_no_cuda
from torchgen_lib.building.torch_files import installed_torch, package_folder
from torchgen_lib.support.diagnostics import InputError

_COMMAND = "build_torch_ops"
# This folder under `build/` has a Ninja build for each module.
_BUILDS = "torchgen-lib"


def add_libraries(distribution: Distribution) -> None:
    """Adds the libraries of pyproject.toml to a distribution that has read its settings."""
    with _exiting_on_faults():
        libraries = read_libraries(PYPROJECT)
        if not libraries:
            return
        discover_packages(distribution, libraries)
    keep_sources_out_of_wheel(distribution, libraries)

    # The project may have commands of its own, which these extend.
    def extend(command: str, mixin: type, **attributes: object) -> None:
        bases = (mixin, distribution.get_command_class(command))
        distribution.cmdclass[command] = type(command, bases, attributes)

    extend("build", _Build)
    extend("egg_info", _EggInfo, libraries=libraries)
    distribution.cmdclass[_COMMAND] = type(_COMMAND, (_BuildLibraries,), {"libraries": libraries})

    if distribution.has_ext_modules():  # Those decide the wheel's tag.
        return
    extend("bdist_wheel", _Wheel)
    # By this method setuptools knows that a wheel is for one platform. It then expects a list of extensions.
    distribution.ext_modules = []
    distribution.has_ext_modules = lambda: True


@contextmanager
def _exiting_on_faults() -> Iterator[None]:
    """Ends the build with the message of a fault, and no traceback."""
    try:
        yield
    except BuildError as error:
        sys.exit(f"error: {error}")
    except InputError as error:
        sys.exit(str(error))


class _Build(Command):  # type: ignore[misc]  # setuptools has no annotations.
    """Extends `build` with the step that builds the libraries."""

    def get_sub_commands(self) -> list[str]:
        return [*super().get_sub_commands(), _COMMAND]


class _EggInfo(Command):  # type: ignore[misc]
    """Extends `egg_info`, which writes the metadata, with the requirement of torch."""

    libraries: ClassVar[Sequence[Attributes]]

    def run(self) -> None:
        distribution = self.distribution
        # An sdist can be built against any torch, and needs none to be made.
        requirements = ["torch"]
        with _exiting_on_faults():
            if "sdist" in distribution.commands:
                for index, library in enumerate(self.libraries):
                    with faults_in_table(PYPROJECT, index):
                        check_sdist_is_whole(library)
            elif package_folder("torch"):
                version = installed_torch().version
                requirements = [torch_requirement(version, library.stable_abi) for library in self.libraries]
        distribution.install_requires = list(dict.fromkeys([*distribution.install_requires, *requirements]))
        distribution.metadata.install_requires = distribution.install_requires
        super().run()


class _Wheel(Command):  # type: ignore[misc]
    """Extends `bdist_wheel`. The libraries do not link Python, so they serve every version of it."""

    def get_tag(self) -> tuple[str, str, str]:
        _, _, platform = super().get_tag()
        return "py3", "none", platform


class _BuildLibraries(Command):  # type: ignore[misc]
    """Builds the libraries. Its methods are those of setuptools' protocol `SubCommand`."""

    description = "build the operator libraries of [[tool.torchgen-lib.library]]"
    user_options: ClassVar[list[Any]] = []
    libraries: ClassVar[Sequence[Attributes]]

    def initialize_options(self) -> None:
        self.editable_mode = False
        self.build_base: Any = None
        self.build_lib: Any = None
        self._in_place_by_output: dict[str, str] = {}

    def finalize_options(self) -> None:
        self.set_undefined_options("build", ("build_base", "build_base"), ("build_lib", "build_lib"))

    def run(self) -> None:
        self._remove_dropped_libraries()
        with _exiting_on_faults():
            for index, library in enumerate(self.libraries):
                with faults_in_table(PYPROJECT, index):
                    self._build(library)

    def get_source_files(self) -> list[str]:
        return [path for library in self.libraries for path in source_files(library, os.curdir)]

    def get_outputs(self) -> list[str]:
        return list(self._in_place_by_output)

    def get_output_mapping(self) -> dict[str, str]:
        return self._in_place_by_output if self.editable_mode else {}

    def _remove_dropped_libraries(self) -> None:
        """Removes the files of each library that was built here, and has since been renamed or removed."""
        current = [library.module for library in self.libraries]
        for folder in list(Path(self.build_base, _BUILDS).glob("*")):
            module = folder.name
            if module in current or not (folder / "build.ninja").is_file():
                continue
            package = module.rpartition(".")[0]
            uninstall(module, self._source_folder(package))
            # Each version of Python has a `build_lib` of its own.
            for build_lib in (self.build_lib, *Path(self.build_base).glob("lib.*")):
                uninstall(module, os.path.join(build_lib, *package.split(".")))
            shutil.rmtree(folder)

    def _source_folder(self, package: str) -> str:
        return self.get_finalized_command("build_py").get_package_dir(package) or os.curdir

    def _build(self, library: Attributes) -> None:
        cxx_flags = shlex.split(os.environ.get("CXXFLAGS", ""))
        library = library._replace(
            copts=[*library.copts, *cxx_flags],
            nvcc_opts=[*library.nvcc_opts, *nvcc_flags_for(cxx_flags)],
            linkopts=[*library.linkopts, *shlex.split(os.environ.get("LDFLAGS", ""))],
        )
        is_shipped = not self.editable_mode
        toolchain = find_toolchain(installed_torch(), is_shipped=is_shipped)
        # An editable install gets a new `build_temp` each time, so the objects are kept beside that.
        folder = os.path.abspath(os.path.join(self.build_base, _BUILDS, library.module))
        hidden = {os.getcwd(): ".", folder: f"build/{_BUILDS}/{library.module}"}
        build = describe_build(library, toolchain, hidden)
        check_cuda(build, toolchain, is_shipped=is_shipped)
        if library.cuda_srcs and (reason := why_no_cuda(toolchain)):
            self.warn(f"{reason}; CUDA is left out of {library.module}")

        package = library.module.rpartition(".")[0]
        in_place = self._source_folder(package)
        in_build = os.path.join(self.build_lib, *package.split("."))
        check_nothing_is_replaced(build, in_place)
        with built(build, toolchain, folder, verbose=True):
            install(build, folder, in_place if self.editable_mode else in_build)

        for name in map(os.path.basename, build.installed_files):
            self._in_place_by_output[os.path.join(in_build, name)] = os.path.join(in_place, name)
        if self.editable_mode and package not in (self.distribution.packages or []):
            # An editable install can import only the packages and modules that the distribution lists.
            self.distribution.py_modules = [*(self.distribution.py_modules or []), library.module]
