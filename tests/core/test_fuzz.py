"""No random edit of a valid file, of any kind, gives a traceback or a hang."""

import re

import pytest

from tests.support.mutations import fuzz, try_formula, try_mutation
from tests.support.parser_mutations import try_schema
from tests.support.samples import KINDS, run, samples


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_mutations(kind, tmp_path):
    sample = samples(tmp_path)[kind]
    assert run(*sample.generate, tmp_path / "out") == run(*sample.check) == 0
    assert {try_mutation(sample, seed, tmp_path / "out") for seed in range(30)} == {True, False}


def test_mutations_of_a_schema():
    assert {bool(try_schema(seed)) for seed in range(5000)} == {True, False}


def test_mutations_of_a_formula(tmp_path):
    assert {try_formula(seed, tmp_path) for seed in range(100)} == {True, False}


def test_the_long_run_with_no_time_tries_one_input_of_each_kind(capsys):
    assert not fuzz(0, 1000, ["tags", "formula"])
    assert re.fullmatch(r"tags {'\w+': 1}\nformula {'\w+': 1}\n", capsys.readouterr().out)
