"""Describes the running interpreter in the file `probe.json`."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("Python 3.10 or newer is needed, not " + sys.version.split()[0])

import json
import os
import site
import sysconfig
from importlib import metadata

description = {
    # `executable` sees a virtual environment's packages. `binary` is the real program behind it.
    "executable": sys.executable,
    "binary": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "version": " ".join([sys.version.split()[0], sysconfig.get_config_var("SOABI")]),
    "include": sysconfig.get_path("include"),
    "multiarch": sysconfig.get_config_var("MULTIARCH") or "",
    "site_directories": [path for path in site.getsitepackages() if os.path.isdir(path)],
    "installed": sorted(each.name + "==" + each.version for each in metadata.distributions() if each.name),
}
# Bazel holds a path as its bytes. Only a file without JSON's escapes gives it those.
with open("probe.json", "wb") as file:
    file.write(os.fsencode(json.dumps(description, ensure_ascii=False)))
