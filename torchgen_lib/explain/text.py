"""Lays a report out as text for a terminal."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from torchgen_lib.explain.report import ANY_KEY, Finding, Formula, Kernel, Overload, Report
from torchgen_lib.model.dispatch import IMPLICIT

_WIDTH = 80
_LABEL_WIDTH = 10
_LONGEST_PLACE = 48
_NATIVE_FOLDER = "aten/src/ATen/native/"
# The namespaces of types, which make a signature long and tell the reader nothing.
_TYPE_NAMESPACES = re.compile(r"::std::|\bat::(?=[A-Z])|\bc10::")
_CHANGES_CORE = "A method has this root name, so a new signature changes core/TensorBody.h, and nearly every compile."
# `textwrap` does not break a line at this character, so it stands in for a space that must not be broken.
_UNBREAKABLE_SPACE = "\0"


def as_text(report: Report) -> str:
    """Returns the report as sections with an empty line between them: the overloads, the files, and the sources."""
    overloads_shown = {overload.name for overload in report.overloads}
    sections = [_overload_section(overload, overloads_shown) for overload in report.overloads]
    sections.append(_files_section(report))
    if report.autograd_files:
        sections.append(["And of autograd's files", *_wrap(" ".join(report.autograd_files), "  ")])
    if report.python:
        sections.append(["In Python", *_findings(report.python, "  ")])
    if report.cpp:
        sections.append(_cpp_section(report))
    elif report.not_found:
        sections.append(["In C++", "  The folder has the source of none of these kernels."])
    return "\n\n".join("\n".join(section) for section in sections)


def _overload_section(overload: Overload, overloads_shown: Collection[str]) -> list[str]:
    namespace = overload.name.partition("::")[0]
    lines = _wrap(f"{namespace}::{overload.schema}", "", "    ")
    lines += _labelled("declared", [_short_place(overload.place)])
    if overload.bindings is not None:
        lines += _labelled("Python", _bindings(overload))
    lines += _labelled("C++", [_TYPE_NAMESPACES.sub("", text).replace(" &", "&") for text in overload.signatures])
    if overload.registered_by_hand:
        lines += _labelled("kernels", ["registered by hand"])
    else:
        lines += _labelled("kernels", _kernels(overload.kernels))
        runs = [f"{device}: {_what_runs(device, key)}" for device, key in overload.runs.items()]
        lines += _labelled("runs", [", ".join(runs)])
    lines += _labelled("formulas", _formulas(overload, overloads_shown))
    if overload.nodes:
        lines += _labelled("grad_fn", [", ".join(overload.nodes)])
    return lines


def _bindings(overload: Overload) -> list[str]:
    """Returns the signatures of each Python function that calls the overload, and then where that is defined."""
    if not overload.bindings:
        namespace, _, name = overload.name.partition("::")
        return [f"no generated binding; torch.ops.{namespace}.{name} calls it"]
    texts = []
    for (function, file), bindings in groupby(overload.bindings, lambda binding: (binding.function, binding.file)):
        for binding in bindings:
            signature = _TYPE_NAMESPACES.sub("", binding.signature).replace("|deprecated", " (deprecated)")
            texts.append(f"{binding.owner}.{signature}")
        texts.append(f"through {function} in {file}")
    return texts


def _kernels(kernels: Sequence[Kernel]) -> list[str]:
    """Returns a text for each kernel, with all the keys that share it: `CPU, CUDA: relu (direct)`."""
    keys_by_kernel: dict[tuple[str | None, str], list[str]] = {}
    for kernel in kernels:
        keys_by_kernel.setdefault((kernel.name, kernel.why), []).append(kernel.key)
    texts = []
    for (name, why), keys in keys_by_kernel.items():
        description = f"{name.removeprefix('at::native::')} ({why})" if name else why
        texts.append(f"{', '.join(keys)}: {description}")
    return texts


def _what_runs(device: str, key: str | None) -> str:
    if key is None:
        return "none declared"
    return "its own" if key == device else "the composite"


def _formulas(overload: Overload, overloads_shown: Collection[str]) -> list[str]:
    """Returns the texts under `formulas`. Those of another overload in the same report are not repeated."""
    decomposes = overload.runs["CPU"] == IMPLICIT
    if not overload.formulas:
        return ["none: autograd follows the operators that the composite calls"] if decomposes else []
    texts = []
    if overload.formulas_of != overload.name:
        texts.append(f"those of {overload.formulas_of}")
        if overload.formulas_of in overloads_shown:
            return texts
    if decomposes and overload.nodes:
        texts.append("only where the composite does not run")
    texts += [_formula(formula) for formula in overload.formulas]
    texts.append(_short_place(overload.formulas[0].place))
    return texts


def _formula(formula: Formula) -> str:
    text = f"{formula.names}: {formula.text}"
    return text if formula.key == ANY_KEY else f"({formula.key}) {text}"


def _files_section(report: Report) -> list[str]:
    lines = ["An edit can change", *_wrap(" ".join(report.files), "  ")]
    if report.changes_core:
        lines += _wrap(_CHANGES_CORE, "  ")
    return lines


def _cpp_section(report: Report) -> list[str]:
    if all(finding.place.startswith(_NATIVE_FOLDER) for finding in report.cpp):
        lines = [f"In C++, from {_NATIVE_FOLDER}", *_findings(report.cpp, "  ", _NATIVE_FOLDER)]
    else:
        lines = ["In C++", *_findings(report.cpp, "  ")]
    if report.not_found:
        lines += _wrap(f"not found: {', '.join(report.not_found)}", "  ", "      ")
    return lines


def _findings(findings: Iterable[Finding], margin: str, folder: str = os.curdir, parent_path: str = "") -> list[str]:
    """Returns the lines of a tree of findings, with paths relative to `folder`.

    A finding in the same file as its parent, the one that led to it, shows only its line number.
    """
    lines = []
    for finding in findings:
        path, _, line = finding.place.rpartition(":")
        place = f"line {line}" if path == parent_path else f"{os.path.relpath(path, folder)}:{line}"
        lines += _wrap(f"{finding.kind} {finding.name}, {place}", margin, f"{margin}    ")
        notes = list(finding.notes)
        if finding.keys:
            notes.insert(0, f"for {', '.join(finding.keys)}")
        for note in notes:
            lines += _wrap(note.replace(f" at {path}:", " at line "), f"{margin}  ", f"{margin}    ")
        lines += _findings(finding.leads_to, f"{margin}  ", folder, path)
    return lines


def _short_place(place: str) -> str:
    """Returns a place relative to the current folder, or only the file's name if it is outside it or too long."""
    relative = os.path.relpath(place)
    if len(relative) > _LONGEST_PLACE or relative.startswith(".."):
        return os.path.basename(place)
    return relative


def _labelled(label: str, texts: Iterable[str]) -> list[str]:
    """Returns the texts in a column, with the label to the left of the first one."""
    lines = []
    for text in texts:
        margin = "  " + label.ljust(_LABEL_WIDTH)
        lines += _wrap(text, margin, " " * (_LABEL_WIDTH + 6))
        label = ""
    return lines


def _wrap(text: str, first_margin: str, later_margin: str | None = None) -> list[str]:
    """Returns the text in lines that fit. It breaks after a comma where it can, so that a parameter stays whole."""
    if later_margin is None:
        later_margin = first_margin
    room = _WIDTH - max(len(first_margin), len(later_margin))
    pieces = []
    for piece in re.split(r"(?<=,) ", text):
        fits_on_a_line = len(piece) <= room
        pieces.append(piece.replace(" ", _UNBREAKABLE_SPACE) if fits_on_a_line else piece)
    lines = textwrap.wrap(
        " ".join(pieces), _WIDTH, initial_indent=first_margin, subsequent_indent=later_margin, break_on_hyphens=False
    )
    return [line.replace(_UNBREAKABLE_SPACE, " ") for line in lines]
