"""A report as text for a terminal."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence

from torchgen_lib.explain.report import Finding, Kernel, Overload, Report
from torchgen_lib.model.dispatch import IMPLICIT

_WIDTH = 80
_LABEL = 12
_NATIVE = "aten/src/ATen/native/"
_NOISE = re.compile(r"::std::|\bat::(?=[A-Z])|\bc10::")


def as_text(report: Report) -> str:
    shown = {overload.name for overload in report.overloads}
    sections = [_overload(overload, shown) for overload in report.overloads]
    files = _wrapped(" ".join(report.files), "  ")
    core = "A method has this root name, so a new signature changes core/TensorBody.h, and nearly every compile."
    sections.append(["An edit can change", *files, *(_wrapped(core, "  ") if report.changes_core else [])])
    if report.autograd_files:
        sections.append(["And of autograd's files", *_wrapped(" ".join(report.autograd_files), "  ")])
    if report.python:
        sections.append(["In Python", *_findings(report.python, "  ")])
    if report.cpp:
        folder = _NATIVE * all(finding.place.startswith(_NATIVE) for finding in report.cpp)
        sections.append([f"In C++{folder and ', from '}{folder}", *_findings(report.cpp, "  ", folder)])
    if report.not_found and report.cpp:
        sections[-1] += _wrapped(f"not found: {', '.join(report.not_found)}", "  ", "      ")
    elif report.not_found:
        sections.append(["In C++", "  The folder has the source of none of these kernels."])
    return "\n\n".join("\n".join(section) for section in sections)


def _wrapped(text: str, first: str, rest: str | None = None) -> list[str]:
    """Breaks after a comma where it can, so that a parameter stays in one piece."""
    rest = first if rest is None else rest
    room = _WIDTH - max(len(first), len(rest))
    pieces = [piece if len(piece) > room else piece.replace(" ", "\0") for piece in re.split(r"(?<=,) ", text)]
    lines = textwrap.wrap(
        " ".join(pieces), _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _labelled(label: str, texts: Iterable[str]) -> Iterator[str]:
    for number, text in enumerate(texts):
        yield from _wrapped(text, f"  {label if number == 0 else '':{_LABEL - 2}}", " " * (_LABEL + 4))


def _short(place: str) -> str:
    """An installed torch's files have paths too long for a line."""
    relative = os.path.relpath(place)
    return relative if len(relative) <= 48 and not relative.startswith("..") else os.path.basename(place)


def _overload(overload: Overload, shown: Collection[str]) -> list[str]:
    runs = ", ".join(f"{device}: {_runs(device, key)}" for device, key in overload.runs.items())
    return [
        *_wrapped(f"{overload.name.partition('::')[0]}::{overload.schema}", "", "    "),
        *_labelled("declared", [_short(overload.place)]),
        *_labelled("C++", [_NOISE.sub("", text).replace(" &", "&") for text in overload.signatures]),
        *_labelled("kernels", ["registered by hand"] if overload.registered_by_hand else _kernels(overload.kernels)),
        *_labelled("runs", [] if overload.registered_by_hand else [runs]),
        *_labelled("formulas", _formulas(overload, shown)),
        *_labelled("grad_fn", [", ".join(overload.nodes)] * bool(overload.nodes)),
    ]


def _formulas(overload: Overload, shown: Collection[str]) -> list[str]:
    decomposes = overload.runs["CPU"] == IMPLICIT
    if not overload.formulas:
        return ["none: autograd follows the operators that the composite calls"] * decomposes
    borrowed = [f"those of {overload.formulas_of}"] * (overload.formulas_of != overload.name)
    if borrowed and overload.formulas_of in shown:
        return borrowed
    formulas = [f"{'' if f.key == 'Default' else f'({f.key}) '}{f.names}: {f.text}" for f in overload.formulas]
    limit = ["only where the composite does not run"] * (decomposes and bool(overload.nodes))
    return [*borrowed, *limit, *formulas, _short(overload.formulas[0].place)]


def _runs(device: str, key: str | None) -> str:
    return "none declared" if key is None else "its own" if key == device else "the composite"


def _kernels(kernels: Sequence[Kernel]) -> Iterator[str]:
    keys: dict[tuple[str | None, str], list[str]] = {}
    for kernel in kernels:
        keys.setdefault((kernel.name, kernel.why), []).append(kernel.key)
    for (name, why), shared in keys.items():
        short = (name or "").removeprefix("at::native::")
        yield f"{', '.join(shared)}: {f'{short} ({why})' if name else why}"


def _findings(findings: Iterable[Finding], margin: str, folder: str = "", above: str = "") -> Iterator[str]:
    """Paths start from `folder`, and one that is the same as `above`, of the finding that led here, is left out."""
    for kind, name, place, notes, leads_to, keys in findings:
        path, _, line = place.rpartition(":")
        where = f"line {line}" if path == above else f"{os.path.relpath(path, folder or os.curdir)}:{line}"
        yield from _wrapped(f"{kind} {name}, {where}", margin, f"{margin}    ")
        for note in [f"for {', '.join(keys)}"] * bool(keys) + list(notes):
            yield from _wrapped(note.replace(f" at {path}:", " at line "), f"{margin}  ", f"{margin}    ")
        yield from _findings(leads_to, f"{margin}  ", folder, path)
