"""The generated wrappers, compiled as C++17 and called through the real runtime's registry."""

import re
import subprocess

import pytest

from benchmarks.executorch_wheel import compiler, runtime_flags, wheel
from tests.support.awkward_operators import chunks, unqualified_names
from tests.support.executorch import FEATURES, PORTABLE, run_executorch
from tests.support.skips import needs_corpus
from tests.support.trees import source_tree
from torchgen_lib.cli.main import main
from torchgen_lib.executorch.model import DTYPE_CODES

pytestmark = pytest.mark.cpp
WARNINGS = ["-Wall", "-Wextra", "-Werror"]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("types")
    flags = ["--manual-registration", "--registration-function=register_types", "--shards=2"]
    flags += ["--add-exception-boundary", "--dtypes", "Int", "Float"]
    assert run_executorch(folder, "--functions-yaml-path", FEATURES / "types.yaml", *flags) == 0
    shards = sorted(folder.glob("RegisterKernels_*.cpp"))
    assert ['Kernel("t::' in shard.read_text() for shard in shards] == [True, True]
    command = [*compiler(folder), *WARNINGS, "-DET_EVENT_TRACER_ENABLED", "-DPROFILING_ENABLED"]
    subprocess.run([*command, FEATURES / "types.cpp", *shards, *runtime_flags(), "-o", folder / "run"], check=True)
    result = subprocess.run([folder / "run"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def printed(done, name):
    return [line.removeprefix(name + " ") for line in done.stdout.splitlines() if line.split()[0] == name]


def test_manual_registration_waits_for_the_call_and_reaches_every_shard(done):
    assert printed(done, "registered") == ["false 0 12"]


@pytest.mark.parametrize(
    ("kernel", "expected"),
    {
        "numbers": ["1.5 2 3 4.5 true hell tensor:1"],
        "enums": ["6 1 0 device:0"],
        "lists": ["[tensor:2,tensor:3,] [none,tensor:1,] [5,6,] [6,7,] [0.25,0.75,] [true,false,]"],
        "optionals": ["tensor:1 8 2 3 4.5 false hell", "none none none none none none none"],
        "optional_enums": ["6 1 0 device:0", "none none none none"],
        "optional_lists": ["[5,6,] [6,7,] [0.25,0.75,] [true,false,]", "none none none none"],
        "results": ["tensor:2 1.5 2 3 4.5 true"],
        "clash": ["1234"],
        "split": ["[tensor:2,tensor:31,]"],
        "fill": ["tensor:9 tensor:9"],
        "function": ["tensor:4"],
    }.items(),
)
def test_arguments_and_results(done, kernel, expected):
    assert printed(done, kernel) == expected


def test_a_wrong_number_of_values_is_an_invalid_program_and_calls_nothing(done):
    assert printed(done, "too_few") == printed(done, "too_many") == [f"{0x23} tensor:4"]
    assert "t::fill_ takes 3 values, not 2" in done.stderr


def test_an_exception_is_an_internal_error(done):
    assert printed(done, "throws") == ["1"]
    assert "t::throws threw: no luck" in done.stderr


def test_the_profiling_hooks_surround_the_call_and_get_each_output(done):
    assert done.stdout.splitlines()[-6:] == [
        "tracer_start native_call_pair.out",
        "profiler native_call_pair.out",
        "tracer_output 14",
        "tracer_output 24",
        "tracer_end",
        "pair 0",
    ]


def test_the_dtypes_are_the_runtimes():
    header = (wheel() / "include/executorch/runtime/core/portable_type/scalar_type.h").read_text()
    assert {name: int(code) for name, code in re.findall(r"(\w+)\) /\* (\d+) \*/", header)} == DTYPE_CODES


def test_arguments_named_like_anything_in_a_wrapper(tmp_path):
    def generate(groups):
        entries = [f"- func: m::f{i}(int {', int '.join(names)}) -> (int, int)\n" for i, names in enumerate(groups)]
        (tmp_path / "f.yaml").write_text("".join(entries))
        flags = ["--functions-yaml-path", tmp_path / "f.yaml", "--add-exception-boundary", "--aten", aten]
        return run_executorch(tmp_path, *flags) == 0

    aten, source = source_tree(tmp_path / "aten", "[]"), tmp_path / "RegisterCodegenUnboxedKernels_0.cpp"
    assert generate([["a"]])
    names = [name for name in sorted({"profiler", *unqualified_names(source.read_text())}) if generate([[name]])]
    assert {"context", "stack", "result", "error"} < set(names)
    assert generate(chunks(names, 25))
    hooks = ["-DET_EVENT_TRACER_ENABLED", "-DPROFILING_ENABLED"]
    subprocess.run([*compiler(tmp_path), *hooks, "-includeFunctions.h", "-fsyntax-only", source], check=True)


@needs_corpus
def test_the_portable_files_output_compiles(tmp_path):
    flags = ["--functions-yaml-path", PORTABLE, "--custom-ops-yaml-path", PORTABLE.with_name("custom_ops.yaml")]
    assert run_executorch(tmp_path, *flags) == 0
    headers = ["-includeFunctions.h", "-includeRegisterKernels.h", "-includeselected_op_variants.h"]
    command = [*compiler(tmp_path), *WARNINGS, *headers, "-c", "RegisterCodegenUnboxedKernels_0.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_the_check_of_a_selection_knows_kernel_keys(tmp_path):
    """Against a kernel that is registered by hand, as a prebuilt library's is."""
    keys = '["v1/6;0,1", "v1/3;0,1"]'
    selection = tmp_path / 'a "model".yaml'
    selection.write_text(f"operators: {{t::scale.out: {{}}}}\net_kernel_metadata: {{t::scale.out: {keys}}}")
    names = ["t::scale", "t::scal.out", "t::scale.default"]
    flags = ["--selection", str(selection), "--op-registration-whitelist", *names, "-d", str(tmp_path)]
    assert main(["executorch-check", *flags]) == 0
    (tmp_path / "all.cpp").write_text(
        '#include "CheckSelection.cpp"\n'
        'const runtime::Kernel kernel("t::scale.out", runtime::KernelKey("v1/6;0,1"), nullptr);\n'
        "const auto done = runtime::register_kernel(kernel);\n"
    )
    command = [*compiler(tmp_path), *WARNINGS, tmp_path / "all.cpp", *runtime_flags(), "-o", tmp_path / "run"]
    subprocess.run(command, check=True)
    result = subprocess.run([tmp_path / "run"], capture_output=True, text=True)
    assert result.returncode == 1
    assert re.findall("(.*): error: no linked library has a kernel for (.*)", result.stderr) == [
        (f"{selection}:1:13", "'t::scale.out' with v1/3;0,1"),
        ("--op-registration-whitelist", "'t::scal.out'"),
        ("--op-registration-whitelist", "'t::scale'"),
    ]
    assert result.stderr.count("the nearest that is registered is 't::scale.out'") == 2
