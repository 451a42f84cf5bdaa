import pytest
import torch

pytest.register_assert_rewrite("operator_checks")

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def pytest_generate_tests(metafunc):
    if "sample" in metafunc.fixturenames:
        samples = vars(metafunc.cls.samples)
        metafunc.parametrize("sample", samples.values(), ids=samples.keys())


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    torch.compiler.reset()


@pytest.fixture
def no_vmap_fallback():
    """Makes an operator without a batch rule an error. PyTorch would loop over the batch."""
    torch._C._functorch._set_vmap_fallback_enabled(False)
    yield
    torch._C._functorch._set_vmap_fallback_enabled(True)
