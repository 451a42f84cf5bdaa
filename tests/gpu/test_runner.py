"""The GPU command's way of running checks: none is lost, and none that fails can pass."""

import inspect
import re
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.gpu import small_pytest
from tests.gpu.libraries import LIBRARIES, ROOT
from tests.gpu.processes import run_checks
from tests.support.built_library import run
from tests.support.libraries import write_files
from tests.support.skips import needs_nvcc
from torchgen_lib.building.attributes import read_attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.toolchain import find_toolchain
from torchgen_lib.building.torch_files import installed_torch

HERE = Path(__file__).parent
FILES = {
    "conftest.py": """
        import pytest

        def pytest_generate_tests(metafunc):
            if "sample" in metafunc.fixturenames:
                metafunc.parametrize("sample", metafunc.cls.samples.values(), ids=metafunc.cls.samples.keys())

        @pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.skipif(True, reason="none"))])
        def device(request):
            return request.param

        @pytest.fixture(autouse=True)
        def events():
            return ["automatic"]

        @pytest.fixture
        def guarded(events):
            events.append("guarded")
            yield
            assert "spoilt" not in events
    """,
    "checks.py": """
        import pytest

        @pytest.mark.parametrize("a", [1, 2])
        @pytest.mark.parametrize(("b", "c"), [(2, 0), (3, 0)])
        def test_product(a, b, c):
            assert a != b

        class Base:
            @pytest.mark.usefixtures("guarded")
            def test_sample(self, sample, events):
                assert events == ["automatic", "guarded"]
                events.append(sample)

        class TestSamples(Base):
            samples = {"good": "fine", "bad": "spoilt"}

        @pytest.mark.parametrize("text", ["1/0", "1", "int('x')", "1.0/0"])
        def test_raises(text):
            with pytest.raises(ZeroDivisionError, match="^division"):
                eval(text)
    """,
}


def test_the_stand_in_fails_the_checks_that_pytest_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    failed = []
    checks = small_pytest.collect(write_files(tmp_path, FILES) / "checks.py", "cpu")
    for check in checks:
        try:
            check.run()
        except Exception:
            failed.append(check.name.removeprefix("checks.py::"))
    assert len(checks) == 10
    assert failed == [
        "test_product[2-0-2]",
        "TestSamples::test_sample[bad]",
        *(f"test_raises[{text}]" for text in ("1", "int('x')", "1.0/0")),
    ]


@pytest.mark.reference
def test_the_checks_go_on_after_a_crash(tmp_path):
    checks = """
        import os, pytest
        def test_fails(): assert False
        def test_crashes(): os._exit(9)
        def test_skips(): pytest.skip("why")
        def test_passes(device): assert device == "cpu"
        def test_the_instruction_set(): assert False
        def test_division_by_zero(): pass
    """
    results = run_checks([write_files(tmp_path, {"c.py": checks}) / "c.py", "--device", "cpu"], tmp_path)
    assert [result.outcome for result in results] == ["failed", "failed", "skipped", "passed", "skipped", "passed"]
    assert results[1].name == "c.py::test_crashes" and "status 9" in results[1].reason


@pytest.mark.cpp
@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
def test_each_library_can_be_described_and_its_checks_collected(library, tmp_path, monkeypatch):
    """The command itself runs only with a CUDA torch, and this notices if a change elsewhere has broken it."""
    import torch.export
    import torch.profiler

    attributes = read_attributes(library.attributes(tmp_path / "build", installed_torch().includes), str(ROOT))
    assert describe_build(attributes, find_toolchain(installed_torch())).has_cuda_code
    monkeypatch.setitem(sys.modules, attributes.module, Mock(__file__=str(tmp_path / "build/module.py")))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(torch, "ops", Mock())
    monkeypatch.setattr(torch._C._functorch, "_set_vmap_fallback_enabled", Mock())
    for suite in library.suites:
        checks = [check for path in suite.files for check in small_pytest.collect(path, "cpu")]
        assert any(re.search(suite.sanitized, check.name) for check in checks)
        for check in checks:
            assert set(inspect.signature(check.function).parameters) <= {*check.values, *check.fixtures}, check.name


@pytest.mark.slow
@pytest.mark.cpp
@needs_nvcc
def test_the_command_passes():
    if not installed_torch().has_cuda:
        pytest.skip("needs a CUDA build of torch")
    assert "passed" in run(sys.executable, HERE / "run.py", "--jobs", "2")
