import re
import shutil
import subprocess
import sys

import torchgen_lib
from tests.support.trees import ATEN, ROOT, contents

MANUAL = (ROOT / "docs/python-api.md").read_text()


def test_every_exported_name_exists_and_is_documented():
    for name in torchgen_lib.__all__:
        assert getattr(torchgen_lib, name).__name__ == name
        assert f"`{name}" in MANUAL


def test_the_manuals_example(tmp_path):
    shutil.copytree(ATEN / "native", tmp_path / "native")
    (tmp_path / "Pointwise.h.in").write_text(re.search(r"```cpp\n(.*?)```", MANUAL, re.S)[1])
    program = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}, check=True)
    assert b'\n    {"add.out", "ufunc_add_CPU", 4},\n' in contents(tmp_path / "out")["Pointwise.h"]
