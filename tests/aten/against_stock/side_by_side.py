"""Runs a suite on stock PyTorch and on PyTorch with a library loaded, in two processes, and compares them."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import recorder
from outcome import Outcome
from recorder import Case


@dataclass
class Comparison:
    # The cases on which the sides agree: both returned the same, or both raised the same.
    returned: list[Case] = field(default_factory=list)
    raised: list[Case] = field(default_factory=list)
    mismatches: dict[Case, list[str]] = field(default_factory=dict)

    def summary(self) -> str:
        columns = [Counter(case.variant for case in cases) for cases in (self.returned, self.raised, self.mismatches)]
        rows = [("variant", "same result", "same error", "different")]
        for variant in sorted(set().union(*columns)):
            returned, raised, different = (str(column[variant]) for column in columns)
            rows.append((variant, returned, raised, different))
        return "\n".join("{:<20}{:>13}{:>13}{:>13}".format(*row) for row in rows)

    def explain(self, limit: int = 40) -> str:
        """The first mismatch of each operator: one fault usually shows in many samples."""
        counts = Counter(case.operator for case in self.mismatches)
        first = {case.operator: case for case in reversed(self.mismatches)}
        lines = [f"{len(self.mismatches)} cases differ, in {len(counts)} operators: {', '.join(counts)}"]
        for operator in list(counts)[:limit]:
            lines += [f"{first[operator]} (first of {counts[operator]})", *self.mismatches[first[operator]]]
        return "\n".join(lines)


def compare(suite: str, library: Path, environment: Mapping[str, str] | None = None) -> Comparison:
    """Raises AssertionError, naming the case, if either side dies."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR"))))
        stock, ours = _Side(scratch / "stock"), _Side(scratch / "ours")
        for side, arguments in ((stock, [suite]), (ours, [suite, f"--library={library}"])):
            side.start(arguments, environment or {})
            stack.callback(side.stop)
        ours.wait()
        stock.wait()
        return _compare(dict(stock.outcomes()), ours.outcomes())


class _Side:
    def __init__(self, directory: Path) -> None:
        directory.mkdir()
        self._name = directory.name
        self._outcomes, self._progress, self._log = (directory / name for name in ("outcomes", "progress", "log"))

    def start(self, arguments: list[str], environment: Mapping[str, str]) -> None:
        self._progress.write_text("start-up")
        files = [f"--outcomes={self._outcomes}", f"--progress={self._progress}"]
        # One hash seed, so that a sample made by walking a set is the same on both sides.
        shared = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-B", recorder.__file__, *arguments, *files],
                env={**os.environ, **shared, **environment},
                stdout=log,
                stderr=log,
            )

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def wait(self) -> None:
        if status := self._process.wait():
            case, log = self._progress.read_text().strip(), self._log.read_text(errors="replace")[-4000:]
            raise AssertionError(f"the process for {self._name} died with status {status} in: {case}\n{log}")

    def outcomes(self) -> Iterator[tuple[Case, str]]:
        with self._outcomes.open() as lines:
            for line in lines:
                case, outcome = line.split("\t")
                yield Case(*json.loads(case)), outcome


def _compare(stock: dict[Case, str], ours: Iterator[tuple[Case, str]]) -> Comparison:
    comparison = Comparison()
    for case, outcome in ours:
        expected = stock.pop(case, None)
        if expected is None:
            comparison.mismatches[case] = ["  only ours reached this case"]
        elif expected != outcome:
            comparison.mismatches[case] = _differences(json.loads(expected), json.loads(outcome))
        else:
            (comparison.raised if "raised" in json.loads(outcome) else comparison.returned).append(case)
    comparison.mismatches.update({case: ["  only stock reached this case"] for case in stock})
    return comparison


def _differences(stock: Outcome, ours: Outcome) -> list[str]:
    return [
        f"  {name}\n    stock: {stock.get(name, '-')}\n    ours:  {ours.get(name, '-')}"
        for name in stock | ours
        if stock.get(name) != ours.get(name)
    ]
