import compileall
import gc
import os

import pytest

from tests.support.trees import ATEN, ROOT, SITE, TAGS
from tests.support.writers import calls_of_writers
from torchgen_lib import parse_native_yaml
from torchgen_lib.building import cuda_architectures


def pytest_sessionstart():
    """Saves the tests time that checks nothing."""
    # Under PYTHONDONTWRITEBYTECODE, each test's processes would compile the generator anew.
    compileall.compile_dir(ROOT / "torchgen_lib", quiet=2)
    # By default, the collector walks all of ATen's model again and again.
    gc.set_threshold(100_000)
    # Inductor's own loops need not be vectorised, and each process would take seconds to find out if they can be.
    os.environ.setdefault("TORCHINDUCTOR_VEC_ISA_OK", "0")


@pytest.fixture(scope="session", autouse=True)
def one_cuda_architecture():
    """With a CUDA torch and no GPU, each library would be compiled for every GPU that torch supports."""
    if (SITE / "torch/lib/libtorch_cuda.so").exists() and not cuda_architectures.of_present_gpus():
        os.environ.setdefault(cuda_architectures.VARIABLE, "9.0")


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
