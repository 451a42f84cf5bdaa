"""A workspace outside the checkout that depends on the rules, as a user's does."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from tools.launcher.steps import CACHE

ROOT = Path(__file__).resolve().parents[3]
TEMPLATES = metadata.distribution("torch").locate_file("torchgen/packaged/ATen/templates")

# For a test of what a build gives, and not of what it runs: a compile that includes torch takes many seconds.
CACHED = f"--disk_cache={CACHE / 'disk-cache'}"

# A test's server stops before Java's optimising compiler pays off, and shares its cores with compilers.
_JAVA_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+UseTransparentHugePages", "-Xms512m")

MODULE = f"""
bazel_dep(name = "rules_cc", version = "0.2.14")
bazel_dep(name = "rules_torchgen")
local_path_override(module_name = "rules_torchgen", path = {json.dumps(str(ROOT))})
"""

TAGS = """\
- tag: generated
  desc: Derived from another operator.
- tag: pt2_compliant_tag
  desc: Works with torch.compile.
- tag: out
  desc: Writes to its out arguments.
- tag: inplace
  desc: Writes to its first argument.
"""

OPERATORS = """\
- func: blend(Tensor self, Tensor other, float weight=0.5) -> Tensor
  variants: function, method
  dispatch:
    CPU: blend_cpu
    CUDA: blend_cuda

- func: jitter(Tensor self, int seed) -> Tensor
  dispatch:
    CPU: jitter_cpu

- func: smooth(Tensor self) -> Tensor
  dispatch:
    CPU: smooth_cpu

- func: twice(Tensor self) -> Tensor
"""

KEYS = ["CPU", "CUDA", "CompositeImplicitAutograd"]
SHARDS = {"CPU": 2, "CUDA": 1, "CompositeImplicitAutograd": 1}
SHARDS |= {
    "Operators": 2,
    "RegisterSchema": 2,
    "CompositeViewCopyKernels": 2,
    "RegisterFunctionalization": 2,
    "headers": 2,
}


def configured(arguments: str) -> str:
    return f'{MODULE}use_extension("@rules_torchgen//rules:extensions.bzl", "torchgen").configure({arguments})\n'


def build_file(macro: str = "aten_sources", **overrides: object) -> str:
    attributes = {"name": "ops", "native_functions": "ops.yaml", "tags_yaml": "tags.yaml"}
    attributes |= {"dispatch_keys": KEYS, "shards": SHARDS, "ufuncs": [], **overrides}
    module = "generate" if macro == "aten_sources" else "defs"
    call = ", ".join(f"{name} = {value!r}" for name, value in attributes.items())
    return f'load("@rules_torchgen//rules:{module}.bzl", "{macro}")\n{macro}({call})\n'


@dataclass
class Workspace:
    directory: Path
    digest_function: str
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.directory / "workspace"

    @property
    def _log(self) -> Path:
        return self.directory / "executions.json"

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def add_package(self, package: str, build: str | None = None, operators: str = OPERATORS) -> None:
        self.write(f"{package}/BUILD", build or build_file())
        self.write(f"{package}/ops.yaml", operators)
        self.write(f"{package}/tags.yaml", TAGS)

    def run(self, command: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        # Without the disk cache, what a test sees does not depend on earlier runs.
        options = ["--disk_cache=", f"--execution_log_json_file={self._log}", "--noexecution_log_sort"]
        if command != "build":
            options = []
        startup = ["--nohome_rc", f"--output_user_root={self.directory / 'output'}", "--max_idle_secs=600"]
        startup += [f"--digest_function={self.digest_function}", *(f"--host_jvm_args={each}" for each in _JAVA_OPTIONS)]
        return subprocess.run(
            [sys.executable, ROOT / "tools/bazel", *startup, command, *options, *arguments],
            cwd=self.root,
            env={**os.environ, **self.environment},
            capture_output=True,
            text=True,
        )

    def succeed(self, command: str, *arguments: str) -> str:
        result = self.run(command, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fail(self, *arguments: str) -> str:
        result = self.run("build", *arguments)
        assert result.returncode != 0, result.stderr
        return result.stderr

    def build(self, *arguments: str) -> list[dict]:
        self.succeed("build", *arguments)
        return self.executed()

    def executed(self) -> list[dict]:
        """Returns the actions that the last build ran. The log is JSON objects, one after another."""
        actions = json.loads("[" + self._log.read_text().replace("\n}{\n", "\n},{\n") + "]")
        return sorted(actions, key=lambda action: action["listedOutputs"])

    def generated(self, package: str) -> dict[str, bytes]:
        """Returns the sources and the public headers of a package's `:ops`, by their paths in a flat tree."""
        output = self.root / "bazel-bin" / package / "ops"
        return {name: data for tree in (output / "src", *output.glob("include/*")) for name, data in read_tree(tree)}


def read_tree(root: Path) -> Iterator[tuple[str, bytes]]:
    return ((str(path.relative_to(root)), path.read_bytes()) for path in root.rglob("*") if path.is_file())


@contextmanager
def workspace_in(
    directory: Path, files: Mapping[str, str], digest_function: str = "blake3", **environment: str
) -> Iterator[Workspace]:
    """The digest is not Bazel's default: under `_JAVA_OPTIONS`, SHA-256 takes seconds for torch's libraries."""
    workspace = Workspace(directory, digest_function, environment)
    for path, text in files.items():
        workspace.write(path, text)
    try:
        yield workspace
    finally:
        workspace.run("clean", "--expunge")  # This also stops the server.
