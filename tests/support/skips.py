"""Marks for tests that need something which a machine may lack. Each skips its test, and says why."""

import shutil

import pytest

from tests.support.trees import ROOT

# Other projects' real operator files, which are not part of this repository.
CORPUS = ROOT.parent / "shared/corpus"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of other projects' files is absent")
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
