"""A repository gets the wheel that its requirements name, or the fetch fails.

Each place has a small wheel of torch's installed version, which says where it lies.
"""

import base64
import functools
import hashlib
import http.server
import os
import shutil
import socket
import subprocess
import sys
import threading
import venv
import zipfile
from importlib import metadata

import pytest

from rules.private.repositories import unpack_wheels
from tests.support.bazel.workspace import configured, workspace_in

VERSION = metadata.version("torch").partition("+")[0]
PIN = f"torch=={VERSION}"
WRONG_HASH = f"--hash=sha256:{'0' * 64}"
MARKER = "aten/native/tags.yaml"

# It has the kinds of line that pip-compile, `uv export` and `poetry export` write. Only its torch can be had.
LOCK_FILE = f"""\
--find-links folder
--trusted-host 127.0.0.1

-e .
./packages/mine
filelock==0.1 \\
    {WRONG_HASH}
    # via torch
helper @ git+{{down}}/helper.git@0123abc#subdirectory=python
torch==0.1 ; sys_platform == 'plan9' \\
    {WRONG_HASH}
torch[optree]=={VERSION} ; python_version >= "3.10" and sys_platform != "plan9" \\
    {WRONG_HASH} \\
    --hash=sha256:{{hash}}
    # via
    #   mine
    #   torchvision
torchvision @ {{down}}/torchvision-0.1-py3-none-any.whl ; python_version >= "3.10"
"""


def make_wheel(folder, version, origin, tag="py3-none-any"):
    folder.mkdir(parents=True)
    path = folder / f"torch-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("torchgen/packaged/ATen/native/tags.yaml", origin)
        wheel.writestr("torch/include/torch/csrc/lazy/core/shape_inference.h", "")
        wheel.writestr(
            f"torch-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n"
        )
        wheel.writestr(f"torch-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        wheel.writestr(f"torch-{version}.dist-info/RECORD", "".join(f"{name},,\n" for name in wheel.namelist()))
    return path


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves a folder, and asks for a password under /private."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path.startswith("/private"):
            credentials = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
            if credentials not in (b"me:open sesame", b":open sesame"):
                self.send_error(403)
                return
            self.path = self.path.removeprefix("/private")
        super().do_GET()


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    """The values for a test's requirements. pip by itself prefers the machine's wheel, for its local version."""
    root = tmp_path_factory.mktemp("places")
    make_wheel(root / "machine", f"{VERSION}+zzz", "machine")
    make_wheel(root / "index/torch", f"{VERSION}+cu130", "index")
    wheel = make_wheel(root / "folder", VERSION, "folder")
    foreign = make_wheel(root / "foreign", f"{VERSION}+cpu", "foreign", "cp39-cp39-manylinux_2_28_s390x")
    (root / "sub").mkdir()
    (root / "sub/places.txt").write_text("-f ../folder\n")
    (root / "sub/versions.txt").write_text(f"numpy==0\n{PIN}+zzz\n")
    (root / "sub/wheel.txt").write_text(f"torch @ file:../folder/{wheel.name}\n")
    handler = functools.partial(Handler, directory=root)
    # A port that is bound and does not listen refuses connections.
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "root": root,
            "requests": server.requests,
            "host": f"127.0.0.1:{server.server_port}",
            "server": f"http://127.0.0.1:{server.server_port}",
            "down": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "wheel": wheel.name,
            "hash": hashlib.sha256(wheel.read_bytes()).hexdigest(),
            "foreign": foreign.name.replace("+", "%2B"),
            "foreign_hash": hashlib.sha256(foreign.read_bytes()).hexdigest(),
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
        (LOCK_FILE, "folder"),
        slow(f"-r sub/places.txt\n{PIN}", "folder"),
        slow("-c sub/versions.txt\ntorch\nnumpy", "machine"),
        slow(f"Torch[opt-einsum, optree] == {VERSION}+zzz", "machine"),
        slow("torch[optree] @ {server}/folder/{wheel} ; python_version >= '3'", "folder"),
        slow("{server}/folder/{wheel}", "folder"),
        slow(f"{PIN}\n--extra-index-url={{server}}/index  # CUDA", "index"),
        slow(f"-i {{server}}/empty\n--extra-index-url {{server}}/index\n{PIN}+cu130", "index"),
        slow(f"-f {{server}}/folder/\n{PIN}", "folder"),
        slow(f"-f file://{{root}}/folder\n{PIN}", "folder"),
        slow("torch @ {server}/folder/{wheel}#sha256={hash}", "folder"),
        slow("./folder/{wheel}", "folder"),
        slow("-r sub/wheel.txt", "folder"),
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
        (f"{PIN}; python_version < '3'", "or torch @ URL for this Python and this machine"),
        slow(f"numpy==1\n\n{PIN}+zzz {WRONG_HASH}", "pins.txt:3"),
        (f"{PIN}; python_version <", "pins.txt:1: "),
        ("torch=2.13.0", "pins.txt:1: this is not a line of pip's format"),
        ('# uv.lock\nversion = 1\n[[package]]\nname = "torch"', "pins.txt:2: this is not a line of pip's format"),
        ("torchvision==0.1\ntorch; os_name == 'posix'", "has no line of the form torch==VERSION"),
        ("-c sub/versions.txt", "has no line of the form torch==VERSION"),
        (f"{PIN} --index-url {{server}}/index", "pins.txt:1: pip ignores this option after a package"),
        (f"{PIN}\n  {WRONG_HASH}", "pins.txt:2: pip ignores a hash on a line of its own"),
        (f"--extra-index-url {{server}}/index\n-i {{server}}/empty\n{PIN}", "pins.txt:2: --index-url makes pip forget"),
        (f"-f folder -f machine\n{PIN}", "pins.txt:1: pip reads only one"),
        (f"{PIN}\n-r absent.txt", "pins.txt:2: [Errno 2]"),
        ("torch>=2", "has no line of the form torch==VERSION"),
    ],
)
def test_a_pin_that_cannot_be_honoured_fails(text, message, places, tmp_path):
    assert message in fetch(text, places, tmp_path)
    assert os.listdir(tmp_path) == []


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("torch @ http://sesame@{host}/folder/{wheel} " + WRONG_HASH, "DO NOT MATCH THE HASHES"),
        slow("torch @ http://me:sesame@{host}/private/folder/{wheel}", "403"),
        ("torch @ http://me:sesame/@{host}/folder/{wheel}#sha256={hash}", "pins.txt:1: this URL is not valid"),
        (f"-i http://me:[sesame]@{{host}}/index\n{PIN}", "pins.txt:1: this URL is not valid"),
    ],
)
def test_no_error_shows_a_password(text, message, places, tmp_path):
    error = fetch(text, places, tmp_path)
    assert message in error
    assert "sesame" not in error


@pytest.mark.parametrize("place", ["file:wheels/", "file:./wheels/"])
def test_a_relative_url_is_downloaded_from_the_folder_of_its_file(place, tmp_path):
    wheel = "torch-1-py3-none-any.whl"
    (tmp_path / "pins.txt").write_text(f"torch @ {place}{wheel}#sha256={'a' * 64}")
    (download,) = unpack_wheels.plan(unpack_wheels.describe(tmp_path / "pins.txt", "torch"))["downloads"]
    assert download["url"] == (tmp_path / "wheels" / wheel).as_uri()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_a_version_is_pinned_however_the_file_is_saved(encoding, tmp_path):
    (tmp_path / "pins.txt").write_text("# -i is not needed \\\r\n\r\ntorch == 2.13.0  # or later\r\n", encoding)
    assert unpack_wheels.describe(tmp_path / "pins.txt")["pins"] == {"torch": "2.13.0"}


def test_the_installed_torch_can_serve_a_lock_file_without_hashes(tmp_path):
    (tmp_path / "pins.txt").write_text("-e .\nnumpy==0 ; os_name == 'posix'\ntorch[optree]==2.13.0\n  # via mine\n")
    assert unpack_wheels.describe(tmp_path / "pins.txt", "torch")["pins"] == {"torch": "2.13.0"}


@pytest.mark.parametrize(
    ("text", "is_downloaded"),
    [
        ("torch @ {url}#sha256={a}", True),
        ("{url}#sha256={a}", True),
        ("torch[optree]@{url} ; os_name == 'posix' --hash=sha256:{a}\ntorch==1 ; os_name != 'posix'", True),
        ("torch @ {url}#sha256={a} --hash=sha256:{a}", True),
        # pip decides these.
        ("torch @ {url}", False),
        ("torch @ {url}#sha256={a} --hash=sha256:{b}", False),
        ("torch @ {url}#sha256={a}\ntorch==2", False),
        ("torch @ {url}.tar.gz#sha256={a}", False),
        ("torch==1 --hash=sha256:{a}", False),
    ],
)
def test_which_lines_bazel_downloads(text, is_downloaded, tmp_path):
    url = "http://127.0.0.1/torch-1%2Bcpu-py3-none-any.whl"
    (tmp_path / "pins.txt").write_text(text.format(url=url, a="a" * 64, b="b" * 64))
    downloads = unpack_wheels.plan(unpack_wheels.describe(tmp_path / "pins.txt", "torch"))["downloads"]
    found = [(each["url"], each["file"], each["sha256"]) for each in downloads]
    assert found == ([(url, "torch-1+cpu-py3-none-any.whl", "a" * 64)] if is_downloaded else [])


def test_a_wheel_that_is_not_torch_is_explained(places, tmp_path):
    wheel = tmp_path / "wheels/torch-1-py3-none-any.whl"
    wheel.parent.mkdir()
    (tmp_path / "pins.txt").write_text(f"{wheel.as_uri()}#sha256={'0' * 64}")
    command = [sys.executable, unpack_wheels.__file__, "--downloaded=wheels", "torch", "pins.txt"]

    wheel.write_text("a proxy's error page")
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).stderr.startswith(b"cannot unpack what")
    zipfile.ZipFile(wheel, "w").close()
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).stderr.endswith(b"torch 2.11 or newer\n")


def test_unpacking_again_leaves_the_installed_package_alone(places, tmp_path):
    """Buck2's folder may hold hard links to it, from a run with a plain pin."""
    installed, folder = tmp_path / "installed", tmp_path / "package"
    installed.write_text("installed")
    (folder / MARKER).parent.mkdir(parents=True)
    os.link(installed, folder / MARKER)
    assert fetch(f"-f folder\n{PIN}", places, folder, "utf-16") == "folder"
    assert installed.read_text() == "installed"


def environment_with_only_pip(folder):
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    shutil.copytree(metadata.distribution("pip").locate_file("pip"), site / "pip")
    return folder / "bin/python"


@pytest.fixture(scope="module")
def workspace(places, tmp_path_factory):
    """Its Python is an environment of its own. Bazel may download from the test's server and from nowhere else."""
    folder = tmp_path_factory.mktemp("pins")
    python = environment_with_only_pip(folder / "vénv 日本")
    files = {
        "MODULE.bazel": configured('torch_requirements = "//:torch.txt"'),
        "BUILD": 'genrule(name = "origin", srcs = ["@rules_torchgen//third_party/torch:tags_yaml"], '
        'outs = ["origin.txt"], cmd = "cp $< $@")',
        "loopback.cfg": f"allow 127.0.0.1\nblock *\nrewrite {places['host']}/gone/(.*) {places['host']}/folder/$1\n",
    }
    with workspace_in(folder, files, TORCHGEN_PYTHON=str(python), **pip_settings(places)) as made:
        yield made


def origin(workspace, *flags):
    workspace.build("//:origin", *flags)
    return (workspace.root / "bazel-bin/origin.txt").read_text()


def downloading(workspace, cache=""):
    config = f"--experimental_downloader_config={workspace.root}/loopback.cfg"
    return [config, "--norepository_disable_download", f"--repository_cache={cache}"]


def site_packages(workspace):
    (folder,) = workspace.directory.glob("vénv*/lib/python*/site-packages")
    return folder


@pytest.mark.cpp
def test_bazel_follows_the_pins(workspace, places):
    workspace.write("torch.txt", "-r more.txt\n")
    workspace.write("more.txt", f"--index-url {places['server']}/index\n{PIN} {WRONG_HASH}\n")
    assert "DO NOT MATCH THE HASHES" in workspace.fail("//:origin")
    workspace.write("more.txt", f"--find-links ${{WHEELS}}\n{PIN}\n")
    assert origin(workspace, f"--repo_env=WHEELS={places['root']}/folder") == "folder"
    assert origin(workspace, f"--repo_env=WHEELS={places['root']}/index/torch") == "index"
    workspace.write("more.txt", f"--index-url {places['server']}/index\n{PIN}+cu999\n")
    assert "No matching distribution" in workspace.fail(f"--repo_env=WHEELS={places['root']}/index/torch", "//:origin")


@pytest.mark.cpp
def test_bazel_downloads_a_wheel_whose_url_and_hash_are_known(workspace, places, tmp_path):
    # Only the mirror in loopback.cfg has this URL.
    line = "torch @ {server}/gone/{wheel}#sha256={hash}\n".format(**places)
    workspace.write("torch.txt", line)
    places["requests"].clear()
    disabled = [*downloading(workspace, tmp_path), "--repository_disable_download"]
    assert "download is disabled" in workspace.fail(*disabled, "//:origin")
    assert origin(workspace, *downloading(workspace, tmp_path)) == "folder"

    workspace.write("torch.txt", "absent==1\n" + line)
    assert origin(workspace, *disabled) == "folder"
    assert places["requests"] == [f"/folder/{places['wheel']}"]

    workspace.write("torch.txt", "torch @ {server}/folder/{wheel} ".format(**places) + WRONG_HASH)
    assert "Checksum was " + places["hash"] in workspace.fail(*downloading(workspace), "//:origin")


@pytest.mark.cpp
@pytest.mark.parametrize(
    "folder",
    ["http://me:open%20sesame@{host}/private", "http://:${{PASSWORD}}@{host}/private", "file://{root}"],
)
def test_a_wheel_by_url_may_be_private_local_and_for_another_machine(workspace, places, folder):
    line = f"torch @ {folder}/foreign/{{foreign}} --hash=sha256:{{foreign_hash}}"
    workspace.write("torch.txt", line.format(**places))
    assert origin(workspace, *downloading(workspace), "--repo_env=PASSWORD=open%20sesame") == "foreign"

    (marker,) = workspace.directory.glob("output/*/external/*torchgen_torch.marker")
    (repository,) = workspace.directory.glob("output/*/external/*torchgen_torch")
    kept = [marker, *(path for path in repository.rglob("*") if path.is_file())]
    assert [path for path in kept if b"sesame" in path.read_bytes()] == []


@pytest.mark.cpp
def test_a_local_wheel_that_is_built_again_is_fetched_again(workspace, tmp_path):
    wheel = make_wheel(tmp_path / "dist", VERSION, "first")
    workspace.write("torch.txt", f"{wheel}\n")
    assert origin(workspace) == "first"
    make_wheel(tmp_path / "again", VERSION, "second").replace(wheel)
    assert origin(workspace) == "second"


@pytest.mark.cpp
def test_only_installing_torch_itself_fetches_torch_again(workspace, places):
    workspace.write("torch.txt", f"{PIN}\n")
    assert origin(workspace) == "machine"
    (repository,) = workspace.directory.glob("output/*/external/*torchgen_torch")
    fetched = (repository / MARKER).stat().st_mtime_ns

    (site_packages(workspace) / "unrelated-1.dist-info").mkdir()
    (site_packages(workspace) / "unrelated-1.dist-info/METADATA").write_text("Name: unrelated\nVersion: 1\n")
    assert origin(workspace, f"--repo_env=PATH={os.environ['PATH']}:/unrelated") == "machine"
    assert (repository / MARKER).stat().st_mtime_ns == fetched

    pip = [workspace.environment["TORCHGEN_PYTHON"], "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
    for folder, expected in (("folder", "folder"), ("index/torch", "index")):
        subprocess.run([*pip, *(places["root"] / folder).glob("*.whl")], check=True)
        assert origin(workspace) == expected


@pytest.mark.cpp
def test_fetching_writes_no_bytecode_beside_the_interpreter(workspace):
    before = set(site_packages(workspace).rglob("*.pyc"))
    # Every start of this Python imports a module that has no bytecode yet.
    (site_packages(workspace) / "at_start.py").touch()
    (site_packages(workspace) / "at_start.pth").write_text("import at_start\n")
    workspace.write("torch.txt", f"{PIN}+zzz ; os_name == 'posix'\n")
    assert origin(workspace) == "machine"
    assert set(site_packages(workspace).rglob("*.pyc")) == before
