import gc

import pytest

from tests.support.trees import ATEN, TAGS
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
