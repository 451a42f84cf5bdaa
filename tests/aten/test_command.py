import re

import pytest

from tests.support.random_operators import random_operators
from tests.support.trees import contents, run_aten, source_tree

PER_OPERATOR = "--per-operator-headers"


@pytest.fixture
def source(tmp_path):
    return source_tree(tmp_path / "source", random_operators(1, 18))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--native-aot-ops-dir=x"], "--native-aot-ops-dir: x is not a folder"),
        (["--per-operator"], "--per-operator is not supported"),
        (["--shards", "0"], "from 1 to"),
        (["--shards", "CUP=2"], "did you mean 'CPU'"),
        (["--backend-whitelist", "cuda"], "did you mean 'CUDA'"),
        (["--backend-whitelist", "CPU", "--static-dispatch-backend", "CUDA"], "CUDA is not among"),
        (["--op-registration-whitelist", "add"], "such as aten::add"),
        (["--external-ops", "aten::mine"], "no effect without a selection"),
    ],
)
def test_a_wrong_call(flags, message, source, tmp_path, capsys):
    assert run_aten(source, tmp_path / "out", *flags) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_shard_counts_and_stale_shards(source, tmp_path):
    def shards(pattern):
        return sorted(name for name in contents(tmp_path / "out") if re.fullmatch(pattern, name))

    assert run_aten(source, tmp_path / "out", PER_OPERATOR, "--shards", "CPU=3", "2") == 0
    assert shards(r"RegisterCPU_.*|RegisterSchema.*") == [
        *("RegisterCPU_0.cpp", "RegisterCPU_1.cpp", "RegisterCPU_2.cpp"),
        *("RegisterSchema_0.cpp", "RegisterSchema_1.cpp"),
    ]
    assert run_aten(source, tmp_path / "out", "--shards", "CPU=1") == 0
    assert shards(r"RegisterCPU_.*|RegisterSchema.*|ops/.*") == ["RegisterCPU_0.cpp", "RegisterSchema.cpp"]


def test_parts_made_one_by_one_equal_the_whole(source, tmp_path):
    assert run_aten(source, tmp_path / "whole", PER_OPERATOR) == 0
    sizes = []
    for part in ("declarations_yaml", "sources", "headers"):
        assert run_aten(source, tmp_path / "parts", PER_OPERATOR, "--generate", part) == 0
        sizes.append(len(contents(tmp_path / "parts")))
    assert 1 == sizes[0] < sizes[1] < sizes[2]
    assert contents(tmp_path / "parts", hidden=True) == contents(tmp_path / "whole", hidden=True)


def test_a_dry_run_writes_the_lists_alone(source, tmp_path):
    assert run_aten(source, tmp_path / "o $ut", "--dry-run", "-o", tmp_path / "lists/all.cmake") == 0
    assert not (tmp_path / "o $ut").exists()
    assert f'"{tmp_path}/o \\$ut/RegisterCUDA_0.cpp"' in (tmp_path / "lists/cuda_all.cmake").read_text()


@pytest.mark.parametrize("part", ["headers", "sources", "declarations_yaml"])
def test_a_dry_run_lists_what_the_run_writes(part, source, tmp_path):
    for name, more in (("dry", ["--dry-run"]), ("real", [])):
        flags = [PER_OPERATOR, "--generate", part, "-o", tmp_path / name / "all.cmake", *more]
        assert run_aten(source, tmp_path / "out", *flags) == 0
    lists = contents(tmp_path / "dry")
    assert lists == contents(tmp_path / "real")
    listed = re.findall(r'/out/(.*)"', b"".join(lists.values()).decode())
    assert set(listed) == set(contents(tmp_path / "out")) - {"core/enum_tag.h"}


def test_the_tag_enum_can_go_elsewhere(source, tmp_path):
    assert run_aten(source, tmp_path / "out", "--headeronly_install_dir", tmp_path / "apart") == 0
    assert list(contents(tmp_path / "apart")) == ["enum_tag.h"]
    assert not (tmp_path / "out/core/enum_tag.h").exists()


def test_rocm_includes_no_cuda_header(source, tmp_path):
    assert run_aten(source, tmp_path / "out", PER_OPERATOR, "--rocm") == 0
    text = b"".join(contents(tmp_path / "out").values())
    assert b"#include <c10/hip/HIPGuard.h>" in text
    assert b"#include <ATen/native/hip/Loops.cuh>" in text
    assert not re.search(rb"#include <\S*/cuda/", text)


def test_faults_in_a_selection(source, tmp_path, capsys):
    selection = tmp_path / "selection.yaml"
    selection.write_text("operators:\n  add: {}\n  aten::mul:\n    include_all_overload: true\n")
    assert run_aten(source, tmp_path / "out", "--op-selection-yaml-path", selection) == 1
    assert re.findall(r"selection.yaml:(\d+:\d+)", capsys.readouterr().err) == ["2:3", "4:5"]


def test_an_output_folder_that_cannot_be_made(source, tmp_path, capsys):
    (tmp_path / "file").write_text("")
    assert run_aten(source, tmp_path / "file/out") == 1
    assert capsys.readouterr().err == f"torchgen-lib: error: {tmp_path}/file/out: Not a directory\n"


@pytest.mark.parametrize(
    ("name", "defined"), [("aten::f", ["f", "f.int"]), ("aten::f.default", ["f"]), ("aten::f.int", ["f.int"])]
)
def test_what_a_name_selects(name, defined, tmp_path):
    source = source_tree(tmp_path / "source", "- func: f() -> ()\n- func: f.int(int k) -> ()\n- func: g() -> ()\n")
    assert run_aten(source, tmp_path / "out", "--op-registration-whitelist", name) == 0
    assert re.findall(r'm.def\("(\w(?:\.int)?)\(', (tmp_path / "out/RegisterSchema.cpp").read_text()) == defined
