"""The same input gives the same bytes, wherever and however the generator runs."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.trees import ATEN, ROOT, contents

SETTINGS = [
    ("a", {"PYTHONHASHSEED": "1", "LC_ALL": "C.UTF-8", "TZ": "UTC"}),
    ("another place/é", {"PYTHONHASHSEED": "2", "LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}),
]
NON_ASCII = '- func: greet(Tensor self, str word="grüß") -> Tensor\n'


@pytest.mark.long
def test_hash_seeds_locales_and_paths(tmp_path):
    outputs = []
    for name, environment in SETTINGS:
        checkout, source, output = (tmp_path / name / part for part in ("checkout", "in", "out"))
        for part in ("templates", "torchgen_lib"):
            shutil.copytree(ROOT / part, checkout / part)
        shutil.copytree(ATEN, source)
        with open(source / "native/native_functions.yaml", "a", encoding="utf-8") as operators:
            operators.write(NON_ASCII)
        command = [sys.executable, "-m", "torchgen_lib", "aten", "-s", source, "-d", output, "--per-operator-headers"]
        subprocess.run(command, cwd=checkout, env={**os.environ, **environment}, check=True)
        outputs.append(contents(output, hidden=True))
    first, second = outputs
    assert len(first) > 7000
    assert "grüß".encode() in first["ops/greet.h"]
    assert [name for name in first.keys() | second.keys() if first.get(name) != second.get(name)] == []
