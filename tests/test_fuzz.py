"""No random edit of a valid file, of any kind, gives a traceback or a hang."""

import pytest

from tests.support.mutations import try_mutation
from tests.support.samples import KINDS, run, samples


@pytest.mark.parametrize("kind", KINDS)
def test_mutations(kind, tmp_path):
    sample = samples(tmp_path)[kind]
    assert run(*sample.generate, tmp_path / "out") == run(*sample.check) == 0
    assert {try_mutation(sample, seed, tmp_path / "out") for seed in range(30)} == {True, False}
