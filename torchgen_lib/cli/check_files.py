"""Puts each file of `check` through the loader and the planner of the command that would read it."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from functools import cached_property

from torchgen_lib.aten.layout import Layout
from torchgen_lib.aten.options import Options
from torchgen_lib.aten.plan import AtenInputs, plan_aten
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_bindings.load import parse_deprecated
from torchgen_lib.aten_bindings.plan import find_bindings
from torchgen_lib.backend.lazy.plan import LazyOptions, plan_lazy
from torchgen_lib.backend.load import parse_backend_yaml
from torchgen_lib.backend.plan import BackendOptions
from torchgen_lib.cli.file_kinds import Kind, is_about, kind_of, namespace_in
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.library_flags import files_by_name
from torchgen_lib.cli.running import warn
from torchgen_lib.executorch.load import EtFiles, load_executorch
from torchgen_lib.executorch.plan import EtOptions, plan_executorch
from torchgen_lib.library.input_names import stem_of
from torchgen_lib.library.load import namespace_problem
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.load.aten_operators import LoadedOperators
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.selection import parse_selection_yaml
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, collecting

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".cuh")


def _suits_a_library(inputs: AtenInputs) -> bool:
    """True if the file would load without a fault as a library's operator file."""
    library = LibraryInputs("myops", "myops", {"ops": inputs.native_functions}, (), {}, inputs.tags)
    try:
        plan_library(library, reads_headers=False)
    except InputError:
        return False
    return True


def _with_advice_on_namespace(fault: Diagnostic) -> Diagnostic:
    """Returns a fault of a file that only ATen's rules refuse, with the help for both kinds of author."""
    help = "with no namespace these are ATen's operators; for a library's, which they suit, give --namespace"
    if fault.help:
        help += f". If they are ATen's: {fault.help}"
    return fault._replace(help=help)


class Checker:
    """One run of `check`. It first sorts the files by kind, and then checks each with those that belong to it."""

    def __init__(self, flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
        self._flags = flags
        self._parser = parser
        self._faults: list[Diagnostic] = []
        self._files: dict[Kind, list[str]] = {kind: [] for kind in Kind}
        self._headers: list[str] = flags.header + [path for path in flags.files if path.endswith(_HEADER_SUFFIXES)]
        self._namespaces: dict[str, list[str]] = {}
        """The operator files of each library, by its namespace."""
        self._has_unknown_file = False
        """True if a file could not be read or sorted. Checks that may need it are then skipped."""
        self._selections: list[Selection] = []

    def check(self) -> None:
        """Raises `InputError` with the faults of every file, if there are any."""
        self._sort_files()
        if self._headers and not self._namespaces and not self._has_unknown_file:
            message = "this header is not read, since no file of a library's operators is given"
            for path in self._headers:
                warn(Diagnostic(Location(path, 0), message, severity="warning"))
        checks = {
            Kind.tags: parse_tags_yaml,
            Kind.selection: self._read_selection,
            Kind.aten: self._check_aten,
            Kind.backend: self._check_backend,
            Kind.overlay: self._check_overlay,
            Kind.executorch: self._check_executorch,
            Kind.derivatives: self._check_derivatives,
            Kind.deprecated: self._check_deprecated,
        }
        for kind, check_file in checks.items():
            for path in self._files[kind]:
                with collecting(self._faults):
                    check_file(path)
        for namespace, paths in self._namespaces.items():
            with collecting(self._faults):
                self._check_library(namespace, paths)
        with collecting(self._faults):
            self._check_selections()
        if self._faults:
            raise InputError(*self._faults)

    def _sort_files(self) -> None:
        yaml_files = [path for path in self._flags.files if path not in self._headers]
        if not yaml_files and not self._flags.derivatives:
            self._parser.error("a header is only searched for what a library needs: give its YAML files too")
        self._files[Kind.derivatives] += self._flags.derivatives
        for path in dict.fromkeys(yaml_files):  # A file that is given twice counts once.
            try:
                self._sort_file(path)
            except InputError as error:
                self._faults += error.diagnostics
                self._has_unknown_file = True

    def _sort_file(self, path: str) -> None:
        flags = self._flags
        document = Document(path, may_be_empty=flags.kind == Kind.executorch.value)
        kind = Kind(flags.kind) if flags.kind else kind_of(document, flags.namespace, lambda: self._aten)
        self._files[kind].append(path)
        if kind is Kind.library:
            namespace = flags.namespace or namespace_in(document)
            if not namespace:
                self._parser.error("give --namespace")
            if problem := namespace_problem(namespace):
                raise InputError(Diagnostic(document.location(document.root), problem))
            self._namespaces.setdefault(namespace, []).append(path)

    @cached_property
    def _installed(self) -> AtenInputs:
        """Returns the paths of ATen's files: under --aten if that is given, or else in the installed torch."""
        return AtenInputs.under(self._flags.aten or aten_folder(self._parser, "--aten"))

    @cached_property
    def _aten(self) -> OperatorSet:
        return parse_native_yaml(self._installed.native_functions, self._installed.tags)

    def _inputs_around(self, path: str) -> AtenInputs:
        """Returns the ATen file `path` with the tags and templates to use.

        A file in PyTorch's tree uses that tree's.
        """
        folder = os.path.dirname(path)
        tags = os.path.join(folder, "tags.yaml")
        templates = os.path.join(folder, os.pardir, "templates")
        is_in_tree = os.path.isfile(tags) and os.path.isdir(templates)
        if self._flags.aten or not is_in_tree:
            tags = self._installed.tags
            templates = self._installed.templates
        return AtenInputs(path, self._given_tags() or tags, templates)

    def _given_tags(self) -> str | None:
        """Returns the first tags file that is given, if there is one."""
        return next(iter(self._files[Kind.tags]), None)

    def _read_selection(self, path: str) -> None:
        self._selections.append(parse_selection_yaml(path))

    def _check_selections(self) -> None:
        """Checks the selected names against ATen and the given ExecuTorch files."""
        if not self._selections or self._has_unknown_file:
            return
        known = list(self._given_aten().native_functions)
        for path in self._files[Kind.executorch]:
            aten = LoadedOperators(self._aten)
            operators, _ = load_executorch(EtFiles(path, None, None), aten, aten_mode=self._flags.use_aten_lib)
            known += [operator.function for operator in operators]
        for found in check_names(self._selections, known, has_all_of_aten=True):
            if found.severity == "warning":
                warn(found)
            else:
                self._faults.append(found)

    def _given_aten(self) -> OperatorSet:
        """Returns the operators of the first ATen file that is given, or else the installed ones."""
        if not self._files[Kind.aten]:
            return self._aten
        inputs = self._inputs_around(self._files[Kind.aten][0])
        return parse_native_yaml(inputs.native_functions, inputs.tags)

    def _check_aten(self, path: str) -> None:
        inputs = self._inputs_around(path)
        try:
            plan_aten(inputs, Options(detect_version(inputs.templates), tuple(ATEN_KEYS), (), Layout({})))
        except InputError as error:
            if self._flags.kind or self._flags.namespace or not _suits_a_library(inputs):
                raise
            raise InputError(*map(_with_advice_on_namespace, error.diagnostics)) from None

    def _check_library(self, namespace: str, paths: Sequence[str]) -> None:
        derivatives = self._files[Kind.derivatives]
        if derivatives and len(self._namespaces) > 1:
            self._parser.error("check the derivatives of one namespace at a time")
        ops = files_by_name([(stem_of(path), path) for path in paths], self._parser)
        headers = files_by_name([(os.path.basename(path), path) for path in self._headers], self._parser)
        tags = self._given_tags() or self._installed.tags
        if self._has_unknown_file:  # That file may declare the operators that the formulas are for.
            derivatives = []
        inputs = LibraryInputs(namespace, namespace, ops, derivatives, headers, tags, stable_abi=self._flags.stable_abi)
        warn(*plan_library(inputs, reads_headers=bool(headers)).warnings)

    def _check_derivatives(self, path: str) -> None:
        """Checks formulas that are not a library's. `_check_library` checks those that are."""
        if self._has_unknown_file:
            Document(path).raise_if_faulty()
        elif not self._namespaces:
            self._check_aten_derivatives(path)

    def _check_aten_derivatives(self, path: str) -> None:
        operators = self._given_aten()
        document = Document(path)
        is_for_aten = bool(self._files[Kind.aten]) or is_about(document, "name", operators)
        if self._flags.namespace not in (None, ATEN) or not is_for_aten:
            message = "these formulas are not for ATen's operators, and no file of their own operators is given"
            help = "give the library's operator files too, and --namespace"
            raise InputError(*document.diagnostics, Diagnostic(Location(path), message, help))
        parse_aten_derivatives(path, operators)

    def _check_deprecated(self, path: str) -> None:
        functions = self._given_aten().native_functions
        version = detect_version(self._installed.templates)
        find_bindings(functions, parse_deprecated(path, functions), version)

    @property
    def _has_one_backend(self) -> bool:
        """True if the overlays belong to a backend. With no backend or with several, each is checked by itself."""
        return len(self._files[Kind.backend]) == 1

    def _check_backend(self, path: str) -> None:
        overlays = self._files[Kind.overlay] if self._has_one_backend else []
        backend = parse_backend_yaml(path, self._aten, overlays=overlays, skip_unknown=self._flags.skip_unknown)
        warn(*backend.warnings)
        # The lazy planner makes the checks of any backend too.
        plan_lazy(backend, self._aten, BackendOptions(), LazyOptions.defaults(backend))

    def _check_overlay(self, path: str) -> None:
        if not self._has_one_backend:
            self._check_backend(path)

    def _check_executorch(self, path: str) -> None:
        options = EtOptions(aten_mode=self._flags.use_aten_lib)
        warn(*plan_executorch(EtFiles(path, None, None), LoadedOperators(self._aten), options).warnings)
