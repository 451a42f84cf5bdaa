"""Random edits of a valid file, and what must hold after any of them.

For a longer run than the tests': python -m tests.support.mutations SECONDS [FIRST_SEED [KIND...]]
"""

import contextlib
import faulthandler
import io
import itertools
import json
import random
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import partial
from pathlib import Path

from tests.support.parser_mutations import formula_command, try_schema
from tests.support.samples import run, samples
from torchgen_lib.load.keys import KEYS
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.types import BASE_TYPES

_PUNCTUATION = [*"?!*&'\"\\#:,.-()[]{}|>=%@\t\n", "[]", "[2]", "(a!)", "(a)", "->", "::", "<<: ", "---\n", "&a ", "*a"]
_ODD = ["é", "\u2028", "\x85", "\xa0", "\ufeff", "٣", "\x00", "9" * 30, "9" * 5000, "1e999", "_", "!!binary ", "? "]
_VALUES = ["", "~", "[]", "{}", "[[]]", "[~]", "{a: b}", "{a: }", "''", "' '", "0", "True", "False", '"\\0"', '"a\\nb"']
_WORDS = [*BASE_TYPES, *sorted(KEYS), *DISPATCH_KEYS, "self", "out", "None", "class", "result", "grad"]
_HANG_SECONDS = 300


def _token(rng, text):
    tokens = re.findall(r"\w+|\s+|.", text)
    new = rng.choice(rng.choice([tokens, tokens, _PUNCTUATION, _ODD, [""]]))
    index = rng.randrange(len(tokens))
    tokens[index : index + rng.randint(0, 1)] = [new]
    return "".join(tokens)


def _word(rng, text):
    """Replaces a word. This keeps the syntax, and so reaches the later checks and the emitters."""
    words = list(re.finditer(r"\w+", text))
    old = rng.choice(words)
    alike = [w[0] for w in words if text[w.start() - 1] == text[old.start() - 1] and w[0].islower() == old[0].islower()]
    new = rng.choice(BASE_TYPES if old[0] in BASE_TYPES else rng.choice([alike, alike, _WORDS]))
    new += rng.choice(["", "?", "[]", "?[]", "[2]", "(a!)", "(a)"]) if old[0] in BASE_TYPES else ""
    if rng.random() < 0.5:
        return re.sub(rf"\b{re.escape(old[0])}\b", new, text)
    return text[: old.start()] + new + text[old.end() :]


def _line(rng, text):
    lines = text.split("\n")
    index = rng.randrange(len(lines))
    line = lines[index]
    head = re.match(r"[^:]*: ?|\s*- |", line)[0]
    setting = f"  {rng.choice(sorted(KEYS))}: {rng.choice(['True', 'False', 'out', *_VALUES])}"
    choices = [[], [line, line], [line, rng.choice(lines)], [line, setting], [" " + line], [line[2:]]]
    lines[index : index + 1] = rng.choice([*choices, [head + rng.choice(_VALUES)], [head + rng.choice(_VALUES)]])
    return "\n".join(lines)


def mutated(rng, text):
    text = re.sub(r"(?m)^ *#.*\n", "", text)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        text = rng.choice([_token, _word, _word, _line, _line])(rng, text) if re.search(r"\w", text) else text
    data = bytearray(text.encode())
    if data and rng.random() < 0.05:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.03 else data)


@contextlib.contextmanager
def _no_hang():
    faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=sys.__stderr__)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _errors(*arguments):
    output = io.StringIO()
    with contextlib.redirect_stdout(output), _no_hang():
        status = run(*arguments, "--format", "json")
    errors = [record for record in json.loads(output.getvalue()) if record["severity"] == "error"]
    assert status == bool(errors), errors
    assert all(record["line"] for record in errors), errors
    return errors


def try_mutation(sample, seed, output):
    """Returns whether the file was accepted. `check` must accept no file that the command refuses."""
    sample.path.write_bytes(mutated(random.Random(seed), sample.text))
    generated, checked = _errors(*sample.generate, output), _errors(*sample.check)
    own = [record for record in generated if record["file"] == str(sample.path)]
    assert checked or not own, own
    return not generated


def try_formula(seed, folder):
    return not _errors(*formula_command(seed, folder))


def _trials(folder):
    """Returns a function for each kind of input. It takes a seed, and says whether the input was accepted."""
    files = {kind: partial(try_mutation, s, output=folder / "out" / kind) for kind, s in samples(folder).items()}
    return {**files, "formula": partial(try_formula, folder=folder / "formula"), "schema": try_schema}


def fuzz(seconds, first_seed, names):
    """Tries each kind of input for an equal share of the time, and returns whether any failed."""
    with tempfile.TemporaryDirectory() as folder:
        trials = {name: trial for name, trial in _trials(Path(folder)).items() if name in names or not names}
        failures = 0
        for name, trial in trials.items():
            outcomes, end = Counter(), time.process_time() + seconds / len(trials)
            for seed in itertools.count(first_seed):
                try:
                    outcomes["accepted" if trial(seed) else "refused"] += 1
                except Exception:
                    outcomes["failed"] += 1
                    print(f"{name}, seed {seed}:", traceback.format_exc(limit=-2), sep="\n", flush=True)
                if time.process_time() > end:
                    break
            print(name, dict(outcomes), flush=True)
            failures += outcomes["failed"]
    return bool(failures)


if __name__ == "__main__":
    sys.exit(fuzz(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1000, sys.argv[3:]))
