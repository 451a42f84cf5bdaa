import gc

import pytest

from tests.support.trees import ATEN, TAGS
from tests.support.writers import calls_of_writers
from torchgen_lib import parse_native_yaml


@pytest.fixture(autouse=True)
def restore_the_process():
    """A command turns the collector off, as its process is about to end."""
    yield
    gc.unfreeze()
    gc.enable()


@pytest.fixture(scope="session")
def aten():
    return parse_native_yaml(ATEN / "native/native_functions.yaml", TAGS)


@pytest.fixture(scope="session")
def calls(tmp_path_factory):
    return calls_of_writers(tmp_path_factory.mktemp("inputs"))
