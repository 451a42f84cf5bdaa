"""Input trees for the generator, and ways to run it and torchgen on them."""

import importlib.util
import os
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

from tests.support import aten_facts
from torchgen_lib.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
SITE = Path(importlib.util.find_spec("torchgen").submodule_search_locations[0]).parent
ATEN_IN_WHEEL = "torchgen/packaged/ATen"
ATEN = SITE / ATEN_IN_WHEEL
TAGS = ATEN / "native/tags.yaml"


def source_tree(folder, operators, aten=ATEN):
    """Fills a folder for `-s` with these operators, and PyTorch's tags and templates."""
    (folder / "native").mkdir(parents=True, exist_ok=True)
    data = operators if isinstance(operators, bytes) else textwrap.dedent(operators).encode()
    (folder / "native/native_functions.yaml").write_bytes(data)
    (folder / "native/tags.yaml").write_bytes((aten / "native/tags.yaml").read_bytes())
    if not (folder / "templates").exists():
        (folder / "templates").symlink_to(aten / "templates")
    return folder


def run_aten(source, output, *flags):
    """Runs `torchgen-lib aten`, and returns the exit status."""
    try:
        return main(["aten", "-s", str(source), "-d", str(output), *map(str, flags)])
    except SystemExit as exit:
        return exit.code


def contents(folder, hidden=False):
    files = (path for path in folder.rglob("*") if path.is_file() and (hidden or not path.name.startswith(".")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def run_torchgen(source, output, *flags, site=SITE):
    """Runs the torchgen in `site` from a scratch folder, since it writes AOTInductor's shims where it runs."""
    scratch = output.with_name(output.name + "-scratch")
    scratch.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "torchgen.gen", "-s", source, "-d", output, *flags]
    done = subprocess.run(command, cwd=scratch, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]


def differences(reference, candidate):
    """Returns the facts on which two generated trees differ, and how many the reference has."""
    wanted, found = (aten_facts.tree_facts(root, aten_facts.KINDS) for root in (reference, candidate))
    missing = [f"missing {kind}: {text}" for kind, text in wanted - found]
    extra = [f"extra {kind}: {text}" for kind, text in found - wanted if kind in aten_facts.EXACT_KINDS]
    return sorted(missing + extra), len(wanted)


def other_torch(version, *more):
    """Returns a folder in the user's cache with another release's torchgen package, headers and `more` paths."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rules_torchgen" / f"torch-{version}"
    prefixes = ("torchgen/", "torch/include/", "torch/_native/", *more)
    record = cache / "complete"
    if not (record.exists() and set(prefixes) <= set(record.read_text().split())):
        requirements = ROOT / f"tests/support/other_versions/requirements-{version}.txt"
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-r", requirements, "-d", cache]
        subprocess.run(download, check=True)
        (wheel,) = cache.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(cache, [name for name in archive.namelist() if name.startswith(prefixes)])
        wheel.unlink()
        record.write_text(" ".join(prefixes))
    return cache
