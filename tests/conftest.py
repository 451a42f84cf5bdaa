import gc
import signal

import pytest

from tests.support.trees import ATEN, TAGS
from torchgen_lib import parse_native_yaml


@pytest.fixture(autouse=True)
def restore_the_process():
    """A command turns the collector off and handles SIGTERM, as its process is about to end."""
    yield
    gc.unfreeze()
    gc.enable()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


@pytest.fixture(scope="session")
def aten():
    return parse_native_yaml(ATEN / "native/native_functions.yaml", TAGS)
