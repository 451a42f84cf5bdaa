"""What the Bazel Central Registry takes from this repository."""

import json
import re

import yaml

import torchgen_lib
from tests.support.trees import ROOT


def test_the_module_has_the_version_of_the_python_package():
    (call,) = re.findall(r"^module\(.*?\)", (ROOT / "MODULE.bazel").read_text(), re.MULTILINE | re.DOTALL)
    assert f'version = "{torchgen_lib.__version__}"' in call


def test_the_docs_of_every_public_file_are_extracted():
    """Bazel checks a file's `bzl_library` while it extracts the docs."""
    listed = re.findall(r'^ +"(\w+)",$', (ROOT / "tests/rules/BUILD.bazel").read_text(), re.MULTILINE)
    assert listed == sorted(path.stem for path in (ROOT / "rules").glob("*.bzl"))


def test_the_registry_tests_the_oldest_bazel_that_the_module_accepts():
    settings = yaml.safe_load((ROOT / ".bcr/presubmit.yml").read_text())["bcr_test_module"]
    assert (ROOT / settings["module_path"] / "MODULE.bazel").is_file()
    (oldest,) = re.findall(r'bazel_compatibility = \[">=(\d+)\.', (ROOT / "MODULE.bazel").read_text())
    assert settings["matrix"]["bazel"][0] == f"{oldest}.x"


def test_the_archive_of_a_release_has_the_folder_that_the_registry_strips():
    source = json.loads((ROOT / ".bcr/source.template.json").read_text())
    folder = source["strip_prefix"].format(VERSION="$version")
    assert f"--prefix={folder}/ -o {folder}.tar.gz" in (ROOT / "docs/releasing.md").read_text()
    assert source["url"].endswith(f"/{source['strip_prefix']}.tar.gz")


def test_the_test_module_has_the_pinned_torch():
    def pin(path):
        return re.findall(r"^torch==\S+", (ROOT / path).read_text(), re.MULTILINE)

    (pinned,) = pin("third_party/torch/requirements.txt")
    assert pin("e2e/requirements.in") == pin("e2e/requirements.txt") == [pinned]


def test_the_lock_file_of_the_test_module_keeps_the_extras_that_bring_cuda():
    """A hub follows only the extras that its lock file names."""
    assert re.search(r"^cuda-toolkit\[.*\bcudart\b", (ROOT / "e2e/requirements.txt").read_text(), re.MULTILINE)
