"""The guide "Moving a library over" shows the code of examples/moving, and the move keeps what that library does."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.built_library import NINJA, environment_for, run
from tests.support.compiler import LINKED, compile_cpp
from tests.support.doc_commands import FENCE, blocks_of
from tests.support.trees import ROOT, SITE

EXAMPLE = ROOT / "examples/moving"
GUIDE = ROOT / "docs/moving.md"
OBSERVE = Path(__file__).with_name("moving_observations.py")


def command_in_guide(name):
    """Returns the arguments with which Python runs the guide's one command `torchgen-lib NAME`."""
    commands = [command.split() for block in blocks_of(GUIDE) for command in block.commands]
    (words,) = (words for words in commands if words[:2] == ["torchgen-lib", name])
    return [sys.executable, "-m", "torchgen_lib", *words[1:]]


def snippets(*languages):
    return [text for _, language, text in FENCE.findall(GUIDE.read_text()) if language in languages]


def test_the_guides_code_is_the_examples():
    files = [path.read_text() for path in EXAMPLE.rglob("*.*") if path.suffix in (".cpp", ".h", ".py", ".yaml")]
    shown = snippets("cpp", "python", "yaml")
    assert [text for text in shown if not any(text in file for file in files)] == []
    for name in ("waves.yaml", "derivatives.yaml"):
        assert (EXAMPLE / name).read_text() in shown


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A copy of the example, with the old library in `before/` and the new one in `build/`."""
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("moving") / "waves")
    run(*command_in_guide("ninja"), "--cxx-flag=-O0", cwd=folder, env=environment_for(folder))
    registration = folder / "before/registration.o"
    flags = ["-c", "-fPIC", "-DAT_PER_OPERATOR_HEADERS", "-isystem", SITE / "torch/include/torch/csrc/api/include"]
    with ThreadPoolExecutor() as pool:
        old = pool.submit(compile_cpp, registration.with_suffix(".cpp"), *flags, "-o", registration)
        run(NINJA, "-j2", "-C", folder / "build")
        old.result()
    # Both libraries link the very same object file of the kernels.
    (kernels,) = (folder / "build").rglob("*kernels*.o")
    compile_cpp(registration, kernels, *LINKED, "-o", folder / "before/libwaves.so")
    return folder


@pytest.mark.cpp
def test_adopt_prints_what_the_guide_shows(built):
    printed = run(*command_in_guide("adopt"), cwd=built, env=environment_for(built))
    (shown,) = snippets("text")
    assert shown in printed


@pytest.mark.cpp
def test_the_library_behaves_the_same(built):
    def observe(folder):
        lines = run(sys.executable, "-W", "ignore", OBSERVE, env=environment_for(built / folder)).splitlines()
        return dict(line.split(": ", 1) for line in lines)

    with ThreadPoolExecutor() as pool:
        before, after = pool.map(observe, ["before", "build"])
    assert before["means"] == "[1.5, 4.5, 1.0]" and before["peaks"] == "[1, 3]"
    assert {name for name in before if before[name] != after[name]} == {"tangent", "second derivative"}
    assert (before["tangent"], after["tangent"]) == ("raises", "[0.5, 2.5, 4.5]")
    assert (before["second derivative"], after["second derivative"]) == ("[0.0, 0.0]", "[1.0, 1.0]")
    assert [name for name in after if after[name] == "raises"] == ["bfloat16 without autocast"]
