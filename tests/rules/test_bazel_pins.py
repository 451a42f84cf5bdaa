"""A repository gets the wheel that its requirements name, or the fetch fails.

Each place has a small wheel of torch's installed version, which says where it lies.
"""

import functools
import hashlib
import http.server
import os
import socket
import subprocess
import sys
import threading
import zipfile
from importlib import metadata

import pytest

from rules.private.repositories import unpack_wheels
from tests.support.bazel.workspace import configured, workspace_in

VERSION = metadata.version("torch").partition("+")[0]
PIN = f"torch=={VERSION}"
WRONG_HASH = f"--hash=sha256:{'0' * 64}"
MARKER = "aten/native/tags.yaml"


def make_wheel(folder, version, origin):
    folder.mkdir(parents=True)
    path = folder / f"torch-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("torchgen/packaged/ATen/native/tags.yaml", origin)
        wheel.writestr("torch/include/torch/csrc/lazy/core/shape_inference.h", "")
        wheel.writestr(
            f"torch-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n"
        )
        wheel.writestr(f"torch-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    return path


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    """The values for a test's requirements. pip by itself prefers the machine's wheel, for its local version."""
    root = tmp_path_factory.mktemp("places")
    make_wheel(root / "machine", f"{VERSION}+zzz", "machine")
    make_wheel(root / "index/torch", f"{VERSION}+cu130", "index")
    wheel = make_wheel(root / "folder", VERSION, "folder")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    # A port that is bound and does not listen refuses connections.
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "root": root,
            "server": f"http://127.0.0.1:{server.server_port}",
            "down": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "wheel": wheel.name,
            "hash": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        }
        server.shutdown()


def pip_settings(places):
    """A machine whose pip knows one folder, and no index."""
    folder = str(places["root"] / "machine")
    return {"PIP_FIND_LINKS": folder, "PIP_NO_INDEX": "1", "PIP_RETRIES": "0", "no_proxy": "127.0.0.1"}


def fetch(text, places, folder, encoding="utf-8"):
    """Returns where the wheel came from, or the error."""
    requirements = places["root"] / "pins.txt"
    requirements.write_text(text.format(**places), encoding)
    command = [sys.executable, "-I", unpack_wheels.__file__, "torch", requirements]
    done = subprocess.run(command, cwd=folder, env=os.environ | pip_settings(places), capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return f"error: {done.stderr}" if done.returncode else (folder / MARKER).read_text()


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (f"--index-url {{server}}/index\n{PIN}", "index"),
        (f"--find-links folder\n{PIN} \\\n  --hash=sha256:{{hash}}", "folder"),
        (f"{PIN}+zzz", "machine"),
        slow(f"{PIN}\n--extra-index-url={{server}}/index  # CUDA", "index"),
        slow(f"-i {{server}}/empty\n--extra-index-url {{server}}/index\n{PIN}+cu130", "index"),
        slow(f"-f {{server}}/folder/\n{PIN}", "folder"),
        slow(f"-f file://{{root}}/folder\n{PIN}", "folder"),
        slow("torch @ {server}/folder/{wheel}#sha256={hash}", "folder"),
        slow("./folder/{wheel}", "folder"),
        slow(f"torch==0.1; python_version < '3'\n{PIN}; python_version >= '3'", "machine"),
    ],
)
def test_the_named_wheel_is_used(text, origin, places, tmp_path):
    assert fetch(text, places, tmp_path) == origin


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PIN} {WRONG_HASH}", "DO NOT MATCH THE HASHES"),
        (f"--extra-index-url {{down}}\n{PIN}", "Only the places that the file names"),
        (f"-f folder\n--extra-index-url {{down}}\n{PIN}", "a place that pip could not read"),
        slow(f"-f folder\n-f absent\n{PIN}", "a place that pip could not read"),
        (f"-i file://{{root}}/absent\n-f folder\n{PIN}", "pins.txt:1: this place does not exist"),
        (f"-f folder\n-f file://{{root}}/absent\n{PIN}", "pins.txt:2: this place does not exist"),
        slow(f"--index-url {{server}}/empty\n{PIN}", "Only the places that the file names"),
        slow(f"{PIN}+cu999", "No matching distribution"),
        slow("torch @ {server}/folder/{wheel}#sha256=" + "0" * 64, "DO NOT MATCH THE HASHES"),
        slow(f"{PIN}; python_version < '3'", "must name wheels for this Python"),
        (f"{PIN} --index-url {{server}}/index", "pins.txt:1: pip ignores this option after a package"),
        (f"{PIN}\n  {WRONG_HASH}", "pins.txt:2: pip ignores a hash on a line of its own"),
        (f"--extra-index-url {{server}}/index\n-i {{server}}/empty\n{PIN}", "pins.txt:2: --index-url makes pip forget"),
        (f"-f folder -f machine\n{PIN}", "pins.txt:1: pip reads only one"),
        (f"{PIN}\n-r absent.txt", "pins.txt:2: [Errno 2]"),
        ("torch>=2", "has no line of the form name==version"),
    ],
)
def test_a_pin_that_cannot_be_honoured_fails(text, message, places, tmp_path):
    assert message in fetch(text, places, tmp_path)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_a_version_is_pinned_however_the_file_is_saved(encoding, tmp_path):
    (tmp_path / "pins.txt").write_text("# -i is not needed \\\r\n\r\ntorch == 2.13.0  # or later\r\n", encoding)
    described = unpack_wheels.describe(tmp_path / "pins.txt")
    assert (described["pins"], described["has_only_pins"]) == ({"torch": "2.13.0"}, True)


def test_unpacking_again_leaves_the_installed_package_alone(places, tmp_path):
    """Buck2's folder may hold hard links to it, from a run with a plain pin."""
    installed, folder = tmp_path / "installed", tmp_path / "package"
    installed.write_text("installed")
    (folder / MARKER).parent.mkdir(parents=True)
    os.link(installed, folder / MARKER)
    assert fetch(f"-f folder\n{PIN}", places, folder, "utf-16") == "folder"
    assert installed.read_text() == "installed"


@pytest.mark.cpp
def test_bazel_follows_the_pins(places, tmp_path):
    files = {
        "MODULE.bazel": configured('torch_requirements = "//:torch.txt"'),
        "torch.txt": "-r more.txt\n",
        "BUILD": 'genrule(name = "origin", srcs = ["@rules_torchgen//third_party/torch:tags_yaml"], '
        'outs = ["origin.txt"], cmd = "cp $< $@")',
    }
    with workspace_in(tmp_path, files, **pip_settings(places)) as workspace:

        def origin(*flags):
            workspace.build("//:origin", *flags)
            return (workspace.root / "bazel-bin/origin.txt").read_text()

        workspace.write("more.txt", f"--index-url {places['server']}/index\n{PIN}\n")
        assert origin() == "index"
        workspace.write("more.txt", f"--index-url {places['server']}/index\n{PIN} {WRONG_HASH}\n")
        assert "DO NOT MATCH THE HASHES" in workspace.fail("//:origin")
        workspace.write("more.txt", f"--find-links ${{WHEELS}}\n{PIN}\n")
        assert origin(f"--repo_env=WHEELS={places['root']}/folder") == "folder"
        assert origin(f"--repo_env=WHEELS={places['root']}/index/torch") == "index"
