"""Our registrations and declarations beside those of ExecuTorch's own generator."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from benchmarks.executorch_wheel import aten_flags, their_generator
from tests.support.executorch import FEATURES, PORTABLE, THEIR_FILES, registered, run_executorch
from tests.support.skips import needs_corpus

# Without the corpus, one file is still named, so that the tests which take these are reported as skipped.
FILES = sorted({PORTABLE, *THEIR_FILES.rglob("*.yaml")})
ATEN_MODE_LIST = THEIR_FILES / "kernels/aten/functions.yaml"


def in_corpus(path):
    return str(path.relative_to(THEIR_FILES)) if isinstance(path, Path) else None


def entries(path):
    """Without namespaces, and without two that the list for ATen mode has and torch lacks."""
    names = re.findall(r"^- (?:op|func): *['\"]?(?:\w+::)?([\w.]+)", path.read_text(), re.MULTILINE)
    return set(names) - {"conv1d.out", "unsqueeze_copy.dim_out"}


def flags_for(path):
    return [*aten_flags(), f"--{'custom-ops' if path.stem == 'custom_ops' else 'functions'}-yaml-path={path}"]


def registered_by_them(folder):
    text = (folder / "RegisterCodegenUnboxedKernels_0.cpp").read_text()
    rows = re.findall(r'Kernel\(\s*"(.*?)",\s*(?:"(v1.*?)",)?.*?(\w+::native::\w+)\(context', text, re.DOTALL)
    return {(name, key or "default"): kernel for name, key, kernel in rows}


def in_aten_types(declaration):
    """Only with ATen's types does ExecuTorch's generator write default values, and an older name for one type."""
    return re.sub(r"TORCH_API|\s|=(\{.*?\}|[^,)]*)", "", declaration).replace("c10::string_view", "::std::string_view")


def signatures(path):
    """Each declaration with its namespace, less its spaces."""
    found, scopes = set(), []
    for line in path.read_text().splitlines():
        if opened := re.match(r"namespace ([\w:]+) \{", line):
            scopes.append(opened[1])
        elif line.startswith("}"):
            scopes.pop()
        elif line.endswith(");"):
            found.add(("::".join(scopes), in_aten_types(line) if "Custom" in path.name else line.replace(" ", "")))
    return found


def compare(folder, flags):
    """Returns the registrations that only we have."""
    subprocess.run([*their_generator(folder), *flags, "-d", folder / "theirs"], check=True)
    assert run_executorch(folder / "ours", *flags) == 0
    for header in (folder / "theirs").glob("*NativeFunctions.h"):
        assert signatures(folder / "ours" / header.name) == signatures(header) != set()
    theirs, ours = registered_by_them(folder / "theirs"), registered(folder / "ours")
    assert theirs
    assert {key: ours.get(key) for key in theirs} == theirs
    return {key: kernel for key, kernel in ours.items() if key not in theirs}


@needs_corpus
@pytest.mark.parametrize("path", FILES, ids=in_corpus)
def test_a_file_of_executorchs_generates(tmp_path, path):
    assert run_executorch(tmp_path, *flags_for(path)) == 0
    assert {name.partition("::")[2] for name, _ in registered(tmp_path)} == entries(path)


@needs_corpus
@pytest.mark.reference
@pytest.mark.parametrize("path", [path for path in FILES if path != ATEN_MODE_LIST], ids=in_corpus)
def test_a_file_of_executorchs_gives_the_same_kernels(tmp_path, path):
    assert compare(tmp_path, flags_for(path)) == {}


@needs_corpus
@pytest.mark.reference
def test_the_list_for_aten_mode_gives_the_same_functions(tmp_path):
    """ExecuTorch's generator cannot read that file, and takes it as a selection."""
    names = [f"aten::{name}" for name in entries(ATEN_MODE_LIST)]
    selection = {"operators": {name: {"include_all_overloads": False} for name in names}}
    selection["et_kernel_metadata"] = {name: ["default"] for name in names}
    (tmp_path / "selection.yaml").write_text(json.dumps(selection))
    flags = [*aten_flags(), "--use-aten-lib", f"--op-selection-yaml-path={tmp_path / 'selection.yaml'}"]
    subprocess.run([*their_generator(tmp_path), *flags, "-d", tmp_path / "theirs"], check=True)
    assert run_executorch(tmp_path / "ours", "--use-aten-lib", *flags_for(ATEN_MODE_LIST)) == 0

    text = (tmp_path / "theirs/RegisterCodegenUnboxedKernels_0.cpp").read_text()
    assert set(registered(tmp_path / "ours")) == {(name, "default") for name in re.findall(r'Kernel\(\s*"(.*?)"', text)}
    ours, theirs = (
        set(map(in_aten_types, re.findall(r"inline (.*) \{", (tmp_path / who / "Functions.h").read_text())))
        for who in ("ours", "theirs")
    )
    assert ours == theirs
    assert len(ours) == len(names)


@pytest.mark.reference
def test_files_of_our_own_give_the_same_kernels(tmp_path):
    assert compare(tmp_path, [*flags_for(FEATURES / "functions.yaml"), *flags_for(FEATURES / "custom_ops.yaml")]) == {}


@pytest.mark.reference
def test_specialised_kernels_also_have_the_key_that_a_program_asks_for(tmp_path):
    # ExecuTorch's generator cannot write the headers of an operator that has several kernels.
    assert compare(tmp_path, [*flags_for(FEATURES / "specialised.yaml"), "--generate=sources"]) == {
        ("aten::add.out", "v1/6;0,1|6;0,1|6;0,1|6;0,1"): "mine::native::add_real_out",
        ("aten::add.out", "v1/7;0,1|7;0,1|7;0,1|7;0,1"): "mine::native::add_real_out",
    }
