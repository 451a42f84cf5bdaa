import compileall
import gc

import pytest

from tests.support.trees import ATEN, ROOT, TAGS
from tests.support.writers import calls_of_writers
from torchgen_lib import parse_native_yaml


def pytest_sessionstart():
    """Writes the generator's bytecode. Under PYTHONDONTWRITEBYTECODE, each test's processes would compile it anew."""
    compileall.compile_dir(ROOT / "torchgen_lib", quiet=2)


@pytest.fixture(autouse=True)
def restore_the_process():
    """Turns the garbage collector on again. A command turns it off, since its process is about to end."""
    yield
    gc.unfreeze()
    gc.enable()


@pytest.fixture(scope="session")
def aten():
    return parse_native_yaml(ATEN / "native/native_functions.yaml", TAGS)


@pytest.fixture(scope="session")
def calls(tmp_path_factory):
    return calls_of_writers(tmp_path_factory.mktemp("inputs"))
