"""The Python module: a library's own registrations, TorchScript, the tracers, and loading without the module."""

import ast
import builtins
import symtable
import sys
from pathlib import Path

import pytest

from tests.support.built_library import build_library, environment_for, run, run_checks
from tests.support.libraries import run_command, write_files

SOURCE = Path(__file__).with_name("python_module")
TRAIN = """
import sys, torch
from package import _ops as myops
if sys.argv[1:]:
    torch.library.register_autograd("_C::smooth", eval(f"lambda ctx, grad: {sys.argv[1]} * grad"))
x = torch.ones((), requires_grad=True)
torch.compile(lambda x: myops.smooth(x), fullgraph=True)(x).backward()
print(x.grad.item(), torch._dynamo.utils.counters["aot_autograd"]["autograd_cache_hit"])
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python") / "build"
    return build_library(SOURCE, folder, "--module", "package._ops", namespace="_C")


@pytest.mark.cpp
def test_registrations_tracers_and_direct_calls(build):
    run_checks(SOURCE / "registrations_checks.py", build, SOURCE / "tracers_checks.py", SOURCE / "direct_checks.py")


@pytest.mark.cpp
def test_loading_without_the_module(build):
    run_checks(SOURCE / "loading_checks.py", build, "-W", "error:Warning only once")


@pytest.mark.cpp
@pytest.mark.slow
def test_nested_regions_under_inductor(build):
    run_checks(SOURCE / "tracers_checks.py", build, "-k", "nested_region", COMPILE_BACKEND="inductor")


@pytest.mark.cpp
@pytest.mark.slow
def test_inductors_disk_cache_follows_python_formulas(build):
    def train(*factor):
        return run(sys.executable, "-c", TRAIN, *factor, env=environment_for(build)).splitlines()[-1]

    assert [train(), train("5"), train("6"), train("5"), train()] == ["2.0 0", "5.0 0", "6.0 0", "5.0 1", "2.0 1"]


def globals_read_by(table):
    names = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return names.union(*map(globals_read_by, table.get_children()))


def set_up_of(folder):
    """Generates the library in the folder, and returns the symbol table of its module's `_set_up`."""
    assert run_command("library", folder, folder / "out") == 0
    text = (folder / "out/myops.py").read_text()
    return symtable.symtable(text, "myops.py", "exec").lookup("_set_up").get_namespace()


def test_no_operator_hides_a_name_from_the_modules_own_code(tmp_path):
    every_part = """
        - func: draw(Tensor(a!)[] xs) -> ()
          tags: nondeterministic_seeded
        - func: tell(Tensor x) -> ()
        - func: level() -> float
        - func: kept(Tensor x) -> Tensor
          dispatch: {CPU: kept_cpu}
          results: [{shape: "[dynamic()]"}]
    """
    used = globals_read_by(set_up_of(write_files(tmp_path / "plain", {"a.yaml": every_part})))
    used -= {"_direct", "_torch", "__file__", "__name__"}
    assert {"isinstance", "open"} <= used <= set(vars(builtins))

    hiding = "".join(f"- func: {name}(Tensor x) -> Tensor\n  dispatch: {{CPU: kernel}}\n" for name in sorted(used))
    folder = write_files(tmp_path / "hiding", {"a.yaml": every_part, "b.yaml": hiding})
    assert globals_read_by(set_up_of(folder)).isdisjoint(used)


def test_a_module_has_only_the_parts_that_its_operators_need(tmp_path):
    write_files(tmp_path, {"a.yaml": "- func: f(Tensor x) -> Tensor"})
    assert run_command("library", tmp_path, tmp_path / "out") == 0
    nodes = ast.walk(ast.parse((tmp_path / "out/myops.py").read_text()))
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assert "add_to_cache_keys" in defined
    assert defined.isdisjoint({"find_every_write", "trace_as_script", "keep_random_calls_apart", "keep_out_of_graphs"})
