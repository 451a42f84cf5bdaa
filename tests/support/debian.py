"""Unpacks packages of a Debian or Ubuntu machine's own distribution into the launcher's cache. That needs no root."""

import platform
import subprocess
import tempfile
from pathlib import Path

from tools.launcher.steps import CACHE, digest, once


def unpacked(name, *packages):
    """Returns a folder with the files of these packages, and of all the packages that they depend on."""
    folder = CACHE / f"{name}-{digest(*packages)}" / "root"
    once(folder, "unpacked", lambda: _unpack(folder, packages))
    return folder


def program(folder, name):
    """Returns the command that runs one of the unpacked programs."""
    libraries = [f"{folder}/{prefix}/{platform.machine()}-linux-gnu" for prefix in ("usr/lib", "lib")]
    return ["env", f"LD_LIBRARY_PATH={':'.join(libraries)}", f"{folder}/usr/bin/{name}"]


def _unpack(folder, packages):
    with tempfile.TemporaryDirectory() as scratch:
        # With its own package lists, and its own empty list of what is installed, apt changes nothing on the machine.
        for path in ("lists/partial", "archives/partial"):
            Path(scratch, path).mkdir(parents=True)
        Path(scratch, "status").touch()
        apt = ["apt-get", "-qq", f"-oDir::Cache={scratch}"]
        apt += [f"-oDir::State::Lists={scratch}/lists", f"-oDir::State::status={scratch}/status"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--download-only", "--no-install-recommends", *packages], check=True)
        for archive in sorted(Path(scratch, "archives").glob("*.deb")):
            # The machine's own C library is the only one that suits its loader.
            if not archive.name.startswith("libc6_"):
                subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
