"""Measures the CPU time of an operator library's builds, cold and after edits, beside `torch.utils.cpp_extension`."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.edit_loop import hundred
from benchmarks.edit_loop.builds import Bazel, Builder, Library, Ninja, Result
from benchmarks.edit_loop.peers import build_extension
from benchmarks.measure import ROOT
from torchgen_lib.building.flags import OPTIMIZED

_BUILDERS: dict[str, type[Ninja | Bazel]] = {"ninja": Ninja, "bazel": Bazel}
_QUICKSTART_ROWS = ("cold", "ufunc", "formula", "saved")
_HUNDRED_ROWS = ("hundred", "argument")
_TITLES = {
    "cold": "the quickstart, cold",
    "ufunc": "after an edit of its ufunc",
    "formula": "after an edit of its formula",
    "saved": "after it saves another tensor",
    "hundred": "100 operators, cold",
    "argument": "after a new argument for one",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=_TITLES, default=list(_TITLES))
    parser.add_argument("--builds", nargs="+", choices=_BUILDERS, default=list(_BUILDERS))
    parser.add_argument("--jobs", type=int, default=1, help="compiles at a time; more can inflate CPU time")
    parser.add_argument("--shards", type=int, default=1, help="the shards of the 100 operators")
    parser.add_argument("--peer-flags", default=" ".join(OPTIMIZED), help="default: ours, '%(default)s'")
    parser.add_argument("--no-peers", action="store_true", help="build only ours, and give no ratios")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        peers = {} if options.no_peers else _peers(scratch, options.rows, options.peer_flags.split())
        print(f"{'':38}{'CPU s':>8}{'peer':>8}{'ratio':>8}{'server':>8}  compiled", flush=True)
        for name in options.builds:
            (scratch / name).mkdir()
            with closing(_BUILDERS[name](scratch / name, options.jobs)) as builder:
                for rows in (_quickstart(builder, options.rows), _hundred(builder, options.rows, options.shards)):
                    for row, result in rows:
                        _print_row(f"{name}: {_TITLES[row]}", result, peers.get(row))


def _peers(scratch: Path, rows: Collection[str], flags: Sequence[str]) -> dict[str, float]:
    """Returns the CPU seconds of each row's peer."""
    peers = {}
    if others := [row for row in rows if row != "hundred"]:
        one_file = build_extension(Path(__file__).with_name("softclip_extension.cpp"), scratch / "one_file", *flags)
        peers = dict.fromkeys(others, one_file)
    if "hundred" in rows:
        source = scratch / "by_hand.cpp"
        source.write_text(hundred.by_hand(hundred.operators()))
        peers["hundred"] = build_extension(source, scratch / "by_hand", *flags)
    return peers


def _quickstart(builder: Builder, rows: Collection[str]) -> Iterator[tuple[str, Result]]:
    if not any(row in rows for row in _QUICKSTART_ROWS):
        return
    library = Library(builder.root / "quickstart", "softclip.yaml", hdrs=["softclip_math.h"])
    shutil.copytree(ROOT / "examples/quickstart", library.folder, ignore=shutil.ignore_patterns("BUILD*", "build"))
    yield "cold", builder.build(library)
    if "ufunc" in rows:
        _replace(library.folder / "softclip_math.h", "(x / limit)", "(2 * x / limit)")
        yield "ufunc", builder.build(library)
    if "formula" in rows:
        _replace(library.folder / "derivatives.yaml", "grad * (1 -", "2 * grad * (1 -")
        yield "formula", builder.build(library)
    if "saved" in rows:
        _replace(library.folder / "derivatives.yaml", "(result / limit)", "(self / limit).tanh()")
        yield "saved", builder.build(library)


def _hundred(builder: Builder, rows: Collection[str], shards: int) -> Iterator[tuple[str, Result]]:
    if not any(row in rows for row in _HUNDRED_ROWS):
        return
    library = Library(builder.root / "hundred", "products.yaml", srcs=["kernels.cpp"], shards=shards)
    library.folder.mkdir()
    operators = hundred.operators()
    hundred.write_ours(library.folder, operators)
    yield "hundred", builder.build(library)
    if "argument" in rows:
        hundred.write_ours(library.folder, hundred.with_new_argument(operators, 50))
        yield "argument", builder.build(library)


def _replace(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    if old not in text:
        raise SystemExit(f"{path.name} no longer has '{old}': change this benchmark's edit")
    path.write_text(text.replace(old, new))


def _print_row(title: str, result: Result, peer: float | None) -> None:
    beside = f"{peer:8.1f}{result.cpu_seconds / peer:8.2f}" if peer else " " * 16
    server = f"{result.server_seconds:8.1f}" if result.server_seconds else " " * 8
    counts = sorted(Counter(result.compiled).items())
    compiled = ", ".join(name if count == 1 else f"{name} x{count}" for name, count in counts)
    print(f"{title:38}{result.cpu_seconds:8.1f}{beside}{server}  {compiled}", flush=True)


if __name__ == "__main__":
    main()
