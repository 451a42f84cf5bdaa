"""Every command in an `sh` block of the docs, or in an example of `--help`, is run here or is listed with a reason."""

import itertools
import re
import sys
from pathlib import Path

import pytest

from tests.support.doc_commands import FENCE, PAGES, Block, all_blocks, code_blocks, readers_folder, run_commands
from tests.support.libraries import QUICKSTART, write_files
from tests.support.trees import ROOT

NOT_RUN = {
    r"tools/test\b": "it is what runs this test",
    r"tools/bazel run //examples/quickstart\b": "tests/library/test_bazel_quickstart.py runs it",
    r"tools/bazel test //(examples|tests)/": "tools/test runs these targets",
    r"torchgen-lib adopt before/": "it needs that library built; tests/docs/test_moving.py runs it",
    r"pip wheel |auditwheel |python -c .*mypackage": "tests/building/test_fresh_environment.py runs it",
    r"pip install ": "tests/core/test_installation.py runs it, in a new environment",
    r"cmake ": "tests/building/test_cmake_builds.py runs it, with the CMakeLists.txt above it",
    r"\.venv/bin/python -m benchmarks\.|tools/bazel run //benchmarks/": "a measurement, which wants a quiet machine",
    r"\.venv/bin/python -m tests\.support\.mutations ": "it takes minutes; tests/core/test_fuzz.py makes a short run",
    r"for directory in .*\n *uv pip compile": "it would change the pinned versions",
    r"for version in .*\n *\(cd e2e ": "it needs Bazel's registry and downloads",
    r"uv pip compile ": "it would change the pinned versions",
    r"git archive ": "it needs a release's tag",
}
# These generate or search all of ATen, or load torch, which takes seconds.
LONG = r"torchgen-lib (aten|autograd|bindings|generate-code|unboxing|explain|adopt) "
# These compile or download. Each block is tested up to the first of them, and once more as a whole.
BUILDS = r"ninja -C |python3 \S+/unpack_wheels\.py "
# The reader's own files, for blocks that name some which no example has.
OWN_FILES = {
    "my_device.yaml": {
        "kernels.cpp": """
            at::Tensor PrivateUse1NativeFunctions::empty(at::IntArrayRef size) {}
            at::Tensor PrivateUse1NativeFunctions::_copy_from(const at::Tensor& self) {}
            TORCH_IMPL_FUNC(add_out)(const at::Tensor& self) {}
        """
    },
    "scale.cpp": dict(zip(["scale.yaml", "scale.cpp"], code_blocks(ROOT / "docs/stable-abi.md"), strict=False)),
    "selected_ops.yaml": {"selected_ops.yaml": "- aten::add"},
    "adopt mypackage": {"mypackage.py": "import torch; torch.library.define('myops::f', '(Tensor x) -> Tensor')"},
}
LOCAL_LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")
# In Starlark, `python = ...` and `pip = ...` are assignments.
COMMAND = re.compile(r"^ *(\$|torchgen-lib|tools/\w+|python3?|pip) (?!=)", re.M)
BLOCKS = list(all_blocks())


def runnable(block):
    return [command for command in block.commands if not any(re.match(pattern, command) for pattern in NOT_RUN)]


def cases():
    for block in BLOCKS:
        commands = runnable(block)
        before_build = list(itertools.takewhile(lambda command: not re.match(BUILDS, command), commands))
        if before_build:
            marks = [pytest.mark.long] if re.search(LONG, "\n".join(before_build)) else []
            yield pytest.param(block._replace(commands=before_build), id=block.place, marks=marks)
        if before_build != commands:
            mark = pytest.mark.cpp if block.place.startswith("README") else pytest.mark.slow
            yield pytest.param(block._replace(commands=commands), id=f"{block.place} whole", marks=mark)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The checkout is not installed in .venv."""
    folder, venv = tmp_path_factory.mktemp("bin"), Path(sys.executable).parent
    for name, command in {
        "torchgen-lib": f"env PYTHONPATH='{ROOT}' '{sys.executable}' -m torchgen_lib",
        "python": f"'{sys.executable}'",
        "python3": f"'{sys.executable}'",
        "ninja": f"'{venv}/ninja'",
    }.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize("block", list(cases()))
def test_the_commands_succeed(block, programs, tmp_path):
    folder = readers_folder(block, tmp_path)
    for name, files in OWN_FILES.items():
        if name in "".join(block.commands):
            write_files(folder, files)
    run_commands(block.commands, folder, programs)


@pytest.mark.parametrize("command", ["torchgen-lib library absent.yaml --namespace a -d x", "false && true"])
def test_a_command_that_fails_is_noticed(command, programs, tmp_path):
    with pytest.raises(AssertionError, match=command):
        run_commands([command, "true"], readers_folder(Block("", [command]), tmp_path), programs)


def test_what_is_not_run_names_what_exists():
    commands = "\n".join(command for block in BLOCKS for command in block.commands)
    assert [pattern for pattern in NOT_RUN if not re.search(f"^(?:{pattern})", commands, re.M)] == []
    paths = [f"{module.replace('.', '/')}.py" for module in re.findall(r"-m (benchmarks\.[\w.]+)", commands)]
    paths += [f"{package.rstrip('/')}/BUILD.bazel" for package in re.findall(r"tools/bazel \w+ //([\w/]+)", commands)]
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_no_command_is_in_another_kind_of_block():
    blocks = [block for page in PAGES for block in FENCE.findall(page.read_text())]
    assert blocks
    for _, language, text in blocks:
        assert language not in ("bash", "shell", "console", "zsh"), text
        assert language == "sh" or not COMMAND.search(text), text


def anchors_of(page):
    """Returns the anchor that GitHub gives each heading of a page."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in LOCAL_LINK.findall(FENCE.sub("", page.read_text()))]
    assert links
    broken = []
    for page, path, anchor in links:
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_bazel_commands_name_packages_that_exist():
    packages = set()
    for page in PAGES:
        packages.update(re.findall(r"tools/bazel \w+ //([\w/]*\w)", page.read_text()))
    assert packages
    assert [package for package in packages if not (ROOT / package / "BUILD.bazel").exists()] == []


def test_the_readmes_example_is_the_quickstart():
    blocks = code_blocks(ROOT / "README.md")
    for name in ("softclip.yaml", "derivatives.yaml", "softclip_math.h"):
        assert (QUICKSTART / name).read_text() in blocks, name
    (build,) = (block for block in blocks if "torch_op_library(" in block)
    for part in build.replace("@rules_torchgen", "").split("\n\n"):
        assert part in (QUICKSTART / "BUILD.bazel").read_text()


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}
