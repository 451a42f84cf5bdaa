"""AOTInductor's C shims: their declarations beside PyTorch's checked-in headers, and the care of those headers."""

import re
import shutil

import pytest

from tests.support.trees import ATEN_IN_WHEEL, SITE, contents, other_torch, run_aten, source_tree
from torchgen_lib.aten.shims.outputs import FOLDER
from torchgen_lib.aten.shims.plan import ShimOptions, plan_shims
from torchgen_lib.emit.output import render
from torchgen_lib.emit.slices import Slice, decode_slice, encode_slice
from torchgen_lib.model.versions import VERSIONS

OPERATORS = """\
    - func: twist(Tensor self, int turns=1, bool left=False) -> Tensor
      dispatch: {CPU: twist_cpu, XPU: twist_xpu}
    - func: tally(Tensor self) -> int
      dispatch: {CompositeExplicitAutograd: tally}
    - func: parts(Tensor self) -> Tensor[]
"""
LISTED = '"aten.twist.default": {}, "aten.tally.default": {}'
DEVICES = ("aten", "cpu", "cuda", "mps", "xpu")
UPDATE = "--update-aoti-c-shim"
DEFINED = re.compile(r"^(AOTITorchError aoti_torch_.*\)) \{$", re.M)
DECLARED = re.compile(r"^AOTI_TORCH_EXPORT (.*);$", re.M)


def without_comments(text):
    return [line for line in text.splitlines() if line and not line.startswith("//")]


@pytest.mark.parametrize(
    "version", [None, *(pytest.param(v, marks=pytest.mark.slow) for v in ("2.14.1", "2.15.0", "2.16.0"))]
)
@pytest.mark.long
def test_the_shims_are_those_of_pytorchs_headers(version, tmp_path):
    site = other_torch(version) if version else SITE
    theirs = site / "torch/include" / FOLDER
    flags = ["--generate", "sources", "--backend-whitelist", "CPU", "--aoti-install-dir"]
    assert run_aten(site / ATEN_IN_WHEEL, tmp_path / "out", *flags, tmp_path / "new", UPDATE) == 0
    for device in DEVICES:
        header = (theirs / f"c_shim_{device}.h").read_text()
        ours = without_comments((tmp_path / f"new/c_shim_{device}.h").read_text())
        assert "\n".join(ours) in "\n".join(without_comments(header))
        defined = DEFINED.findall((tmp_path / f"new/c_shim_{device}.cpp").read_text())
        assert defined and sorted(defined) == sorted(DECLARED.findall(header))

    kept = shutil.copytree(theirs, tmp_path / "kept")
    assert run_aten(site / ATEN_IN_WHEEL, tmp_path / "out", *flags, kept, "--mps", "--xpu") == 0
    assert {name: data for name, data in contents(kept).items() if name.endswith(".h")} == contents(theirs)

    # torchgen compares whole texts, so an update must give exactly its own.
    header = kept / "c_shim_cuda.h"
    header.write_text(header.read_text().replace("aoti_torch_cuda_abs(", "aoti_torch_cuda_older("))
    assert run_aten(site / ATEN_IN_WHEEL, tmp_path / "out", *flags, kept, UPDATE) == 0
    assert header.read_bytes() == (theirs / header.name).read_bytes()


def test_a_slice_has_all_that_a_shard_reads(aten):
    options = ShimOptions(VERSIONS["2.13"], {"CPU": 3, "aten": 1}, always_numbered=True)
    tasks = plan_shims(aten, str(SITE / "torchgen/aoti/fallback_ops.py"), options).tasks
    sliced = [decode_slice(encode_slice(Slice(task, ())), "source")[0] for task in tasks]
    files = render(tasks)
    assert render(sliced) == files
    defined = [name for number in range(3) for name in DEFINED.findall(files[f"c_shim_cpu_{number}.cpp"])]
    assert sorted(defined) == sorted(DECLARED.findall(files["c_shim_cpu.h"]))


class Checkout:
    """A small tree like PyTorch's, with its headers checked in."""

    def __init__(self, root):
        self.root = root
        self.source = source_tree(root / "aten/src/ATen", OPERATORS)
        self.shims = root / FOLDER
        self.header = self.shims / "c_shim_cpu.h"
        self.list = root / "torchgen/aoti/fallback_ops.py"
        self.shims.mkdir(parents=True)
        self.list.parent.mkdir(parents=True)
        self.set_list(LISTED)
        assert self.run(UPDATE) == 0

    def set_list(self, entries):
        self.list.write_text(f"inductor_fallback_ops = {{{entries}}}\naten_shimified_ops: dict = {{}}\n")

    def run(self, *flags):
        return run_aten(self.source, self.root / "build", *flags)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Checkout(tmp_path)


def test_they_are_written_only_where_asked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = source_tree(tmp_path / "source", OPERATORS)
    assert run_aten(source, "out") == 0
    assert not list(tmp_path.rglob("c_shim*")) and not (tmp_path / "torch").exists()
    for flag in (UPDATE, "--extend_aoti_c_shim"):
        assert run_aten(source, "out", flag) == 2
        assert "needs --aoti-install-dir" in capsys.readouterr().err
    for flags in (["--dry-run"], ["--generate", "headers"]):
        assert run_aten(source, "out", "--aoti-install-dir", "shims", UPDATE, *flags) == 0
        assert not (tmp_path / "shims").exists()

    assert run_aten(source, "out", "--aoti_install_dir", "shims") == 0
    assert sorted(contents(tmp_path / "shims")) == ["c_shim_aten.cpp", "c_shim_cpu.cpp", "c_shim_cuda.cpp"]
    assert "shims/c_shim_cpu.h: warning: this header is missing" in capsys.readouterr().err


def test_no_run_removes_a_header(checkout):
    assert checkout.run() == 0
    expected = [f"c_shim_{device}.h" for device in DEVICES] + [f"c_shim_{device}.cpp" for device in DEVICES[:3]]
    assert sorted(contents(checkout.shims)) == sorted(expected)


def test_a_header_in_another_style_is_left_as_it_is(checkout):
    lines = checkout.header.read_text().split("\n")[1:]
    tally, twist = (number for number, line in enumerate(lines) if "AOTI_TORCH_EXPORT" in line)
    lines[tally], lines[twist] = lines[twist].replace(", ", ", /* a; b */\n    "), lines[tally].replace("* ", " *")
    saved = "\n".join(["\ufeff// By another generator.", *lines]).replace("\n", "\r\n").encode()
    checkout.header.write_bytes(saved)
    for flags in ([], [UPDATE]):
        assert checkout.run(*flags) == 0
        assert checkout.header.read_bytes() == saved


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('"aten.twist.default": {}', "c_shim_cpu.h:10:34: error: aoti_torch_cpu_tally would no longer be defined"),
        (LISTED.replace("{}", '{"since": "TORCH_VERSION_2_13_0"}', 1), "twist would be declared for other releases"),
        (LISTED.replace("{}", '{"v2": {"new_args": ["left"]}}', 1), "error: this header lacks aoti_torch_cpu_twist_v2"),
        (LISTED.replace("{}", '{"v2": {"new_args": ["left"]}}', 1), ":11:34: error: aoti_torch_cpu_twist would change"),
    ],
)
def test_a_change_of_the_abi_needs_the_flag(entries, message, checkout, capsys):
    checkout.header.write_text(checkout.header.read_text().replace("// @", "// Not ") + "// The end.\n")
    before = contents(checkout.root)
    checkout.set_list(entries)
    assert checkout.run() == 1
    assert message in capsys.readouterr().err
    assert {name for name, data in contents(checkout.root).items() if data != before[name]} == {
        "torchgen/aoti/fallback_ops.py"
    }

    assert checkout.run(UPDATE) == 0
    text = checkout.header.read_text()
    assert text.startswith("// Not generated") and text.endswith("// The end.\n")
    assert checkout.run() == 0


def test_a_file_that_is_no_header_of_shims_is_not_replaced(checkout, capsys):
    checkout.header.write_text("int mine;\n")
    assert checkout.run(UPDATE) == 1
    assert "this is not a header of shims" in capsys.readouterr().err
    assert checkout.header.read_text() == "int mine;\n"


def test_an_extension_has_a_folder_of_its_own(checkout):
    before = contents(checkout.shims)
    assert checkout.run("--extend-aoti-c-shim", UPDATE) == 0
    after = contents(checkout.shims)
    assert before.items() <= after.items()
    source = after["extend/c_shim_xpu.cpp"].decode()
    assert f"<{FOLDER}/extend/c_shim_xpu.h>" in source and "at::xpu::twist(" in source and "tally" not in source


def test_the_list_is_never_run(checkout):
    checkout.list.write_bytes(b"\xef\xbb\xbf# caf\xe9\r\nopen('ran', 'w')\r\n" + checkout.list.read_bytes())
    assert checkout.run() == 0
    assert not (checkout.root / "ran").exists()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('"aten.twist": {}', "1:26: error: 'aten.twist' is not an overload's name"),
        ('"aten.twist.default": []', "1:48: error: expected a dictionary"),
        ('"aten.twist.default": {"v1": {}}', "1:49: error: unknown key 'v1'"),
        ('"aten.twist.default": {"since": "2.13"}', "1:58: error: '2.13' is not a release's macro"),
        ('"aten.twist.default": {"v2": {"new_arg": []}}', "help: did you mean 'new_args'?"),
        ('"aten.twist.default": {"v2": {"new_args": "left"}}', "1:68: error: expected a list"),
        ('"aten.twist.default": {"v2": {"new_args": ["lft"]}}', "1:69: error: aten.twist.default has no argument"),
        ('"aten.twist.default": {"v2": {"new_args": ["self"]}}', "have no value to pass for 'self'"),
        (f'{LISTED}, "aten.twist.default": {{}}', "1:78: error: 'aten.twist.default' is listed twice"),
        ("**others", "1:28: error: `**` cannot be used here"),
        ("NAME: {}", "1:26: error: expected a string in quotes"),
        ("}\ninductor_fallback_ops |= {", "2:1: error: `inductor_fallback_ops` must be assigned once"),
        ("(", "error: this is not Python"),
        ("\0", "Python"),
    ],
)
def test_faults_in_the_list(entries, message, checkout, capsys):
    checkout.set_list(entries)
    assert checkout.run(UPDATE) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("aten.twists.default", "there is no operator aten.twists.default, so it gets no shim"),
        ("aten.parts.default", "aten.parts.default gets no shim, because the type `Tensor[]` has no form in C"),
    ],
)
def test_an_entry_without_a_shim_gets_a_warning(entry, message, checkout, capsys):
    checkout.set_list(f'{LISTED}, "{entry}": {{}}')
    assert checkout.run() == 0
    assert f"fallback_ops.py:1:78: warning: {message}" in capsys.readouterr().err
