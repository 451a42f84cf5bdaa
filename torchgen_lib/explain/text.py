"""A report as text for a terminal."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from torchgen_lib.explain.report import Finding, Kernel, Overload, Report

_WIDTH = 80
_LABEL = 12
_NOISE = re.compile(r"::std::|\bat::(?=[A-Z])|\bc10::")


def as_text(report: Report) -> str:
    sections = [_overload(overload) for overload in report.overloads]
    files = _wrapped(" ".join(report.files), "  ")
    core = "A method has this root name, so a new signature changes core/TensorBody.h, and nearly every compile."
    sections.append(["An edit can change", *files, *(_wrapped(core, "  ") if report.changes_core else [])])
    if report.autograd_files:
        sections.append(["And of autograd's files", *_wrapped(" ".join(report.autograd_files), "  ")])
    for title, findings in (("In Python", report.python), ("In C++", report.cpp)):
        sections += [[title, *_findings(findings, "  ")]] if findings else []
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


def _overload(overload: Overload) -> list[str]:
    formulas = [f"{'' if f.key == 'Default' else f'({f.key}) '}{f.names}: {f.text}" for f in overload.formulas]
    formulas += [_short(overload.formulas[0].place)] if formulas else []
    runs = ", ".join(f"{device}: {_runs(device, key)}" for device, key in overload.runs.items())
    return [
        *_wrapped(f"{overload.name.partition('::')[0]}::{overload.schema}", "", "    "),
        *_labelled("declared", [_short(overload.place)]),
        *_labelled("C++", [_NOISE.sub("", text).replace(" &", "&") for text in overload.signatures]),
        *_labelled("kernels", ["registered by hand"] if overload.registered_by_hand else _kernels(overload.kernels)),
        *_labelled("runs", [] if overload.registered_by_hand else [runs]),
        *_labelled("formulas", formulas),
    ]


def _runs(device: str, key: str | None) -> str:
    return "nothing" if key is None else "its own" if key == device else "the composite"


def _kernels(kernels: Sequence[Kernel]) -> Iterator[str]:
    keys: dict[tuple[str | None, str], list[str]] = {}
    for kernel in kernels:
        keys.setdefault((kernel.name, kernel.why), []).append(kernel.key)
    for (name, why), shared in keys.items():
        short = (name or "").removeprefix("at::native::")
        yield f"{', '.join(shared)}: {f'{short} ({why})' if name else why}"


def _findings(findings: Iterable[Finding], margin: str) -> Iterator[str]:
    for kind, name, place, notes, leads_to in findings:
        yield from _wrapped(f"{kind} {name}, {place}", margin, f"{margin}    ")
        for note in notes:
            yield from _wrapped(
                note.replace(f" at {place.partition(':')[0]}:", " at line "), f"{margin}  ", f"{margin}    "
            )
        yield from _findings(leads_to, f"{margin}  ")
