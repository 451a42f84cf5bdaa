import pytest
import torch
import torch._functorch.config
import torch._inductor.config

pytest.register_assert_rewrite("operator_checks")

# These caches know an operator only by its name, so they would keep the graphs of an earlier build of the library.
torch._functorch.config.enable_autograd_cache = False
torch._inductor.config.fx_graph_cache = False


def pytest_generate_tests(metafunc):
    if "sample" in metafunc.fixturenames:
        samples = vars(metafunc.cls.samples)
        metafunc.parametrize("sample", samples.values(), ids=samples.keys())


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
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
