"""Builds every library that has CUDA code, runs its checks on the GPU, and times the fused activation.

Without a GPU it builds and loads the same libraries, and runs the same checks on the CPU.
"""

import argparse
import math
import os
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import CalledProcessError

from libraries import LIBRARIES, ROOT
from processes import Result, run_checks, run_python

# The generator is that of this checkout, which need not be installed.
sys.path.insert(0, str(ROOT))

from torchgen_lib import BuildError, InputError
from torchgen_lib.building.attributes import read_attributes
from torchgen_lib.building.cuda_checks import check_cuda
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.runner import built
from torchgen_lib.building.toolchain import find_toolchain, why_no_cuda
from torchgen_lib.building.torch_files import installed_torch

_DESCRIBE_GPU = """
import torch
if torch.cuda.is_available():
    print("GPU", "%d.%d" % torch.cuda.get_device_capability(), torch.cuda.get_device_name())
"""
_USE_GPU = "import torch; torch.ones(1, device='cuda').item()"
_LOAD = """
import importlib, sys, torch
importlib.import_module(sys.argv[1])
operators = torch._C._dispatch_get_registrations_for_dispatch_key("CUDA")
assert any(name.startswith(sys.argv[2] + "::") for name in operators), "the library has registered no CUDA kernel"
"""


class Run:
    """One run of the command. Each library is checked as soon as it is built."""

    def __init__(self, toolchain, device, flags):
        self.toolchain = toolchain
        self.device = device
        self.folder = flags.build
        self.only = flags.only
        self.workers = ThreadPoolExecutor(flags.jobs)
        self.jobs = flags.jobs
        self.results = []
        self._start = time.monotonic()
        self._printing = threading.Lock()

    def check(self, library):
        """Returns whether the library could be built."""
        build = self.folder / library.name
        if not self._build(library, build):
            return False
        tasks = []
        for suite in library.suites:
            title = f"{library.name}, {suite.files[0].name if len(suite.files) == 1 else suite.files[0].parent.name}"
            arguments = [*suite.files, "--device", self.device, *([] if suite.takes_device else ["--default-device"])]
            count = min(suite.processes, self.jobs)
            for index in range(count):
                share = [*arguments, "--only", self.only, "--share", index, count]
                tasks.append(self.workers.submit(self._run_share, f"{title} ({index + 1}/{count})", share, build))
            for tool in suite.sanitizers:
                chosen = [*arguments, "--only", suite.sanitized]
                tasks.append(self.workers.submit(self._sanitize, f"{title} under {tool}", tool, chosen, build))
        for task in tasks:
            task.result()
        return True

    def time_activation(self):
        done = run_python([ROOT / "benchmarks/gpu_bandwidth.py", self.device], self.folder / "examples")
        print(done.stdout)
        self.report("timing", [Result("swiglu", "failed" if done.returncode else "passed", "See above.")])

    def report(self, title, results):
        with self._printing:
            self.results += [result._replace(name=f"{title}: {result.name}") for result in results]
            print(f"[{time.monotonic() - self._start:4.0f} s] {title}: {counts(results)}", flush=True)
            # One fault often fails many checks. The summary names them all.
            for result in [result for result in results if result.outcome == "failed"][:3]:
                print(f"\nFAILED {result.name}\n{result.reason[-6000:]}\n", flush=True)

    def _build(self, library, folder):
        """Builds and loads a library, and returns whether that has worked."""
        try:
            attributes = read_attributes(library.attributes(folder, self.toolchain.torch.includes), str(ROOT))
            build = describe_build(attributes, self.toolchain)
            check_cuda(build, self.toolchain, is_shipped=False)
            with built(build, self.toolchain, str(folder), verbose=False):
                done = run_python(["-c", _LOAD, attributes.module, attributes.namespace], folder)
            result = Result("loading", "failed" if done.returncode else "passed", done.stdout)
        except (BuildError, InputError, CalledProcessError) as error:
            # A compiler's first messages tell the most.
            output = str(error).partition("FAILED: ")[2] or str(error)
            result = Result("building", "failed", "\n".join(line[:300] for line in output.splitlines()[:20]))
        self.report(f"{library.name}, built and loaded", [result])
        return result.outcome == "passed"

    def _run_share(self, title, arguments, build):
        self.report(title, run_checks(arguments, build))

    def _sanitize(self, title, tool, arguments, build):
        places = [os.path.dirname(self.toolchain.cuda.nvcc), os.environ["PATH"], "/usr/local/cuda/bin"]
        sanitizer = shutil.which("compute-sanitizer", path=os.pathsep.join(places))
        if self.device != "cuda" or sanitizer is None:
            self.report(title, [Result(tool, "skipped", "needs a GPU and compute-sanitizer")])
            return
        # PyTorch expects some calls of CUDA to fail. Its cache of memory would hide the ends of a tensor.
        launcher = [sanitizer, "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"]
        launcher += ["--launch-timeout", "300"]
        if "Device not supported" in run_python(["-c", _USE_GPU], build, launcher).stdout:
            self.report(title, [Result(tool, "skipped", "compute-sanitizer does not support this machine's GPU")])
            return
        self.report(title, run_checks(arguments, build, launcher, PYTORCH_NO_CUDA_MEMORY_CACHING="1"))


def counts(results):
    return ", ".join(f"{count} {outcome}" for outcome, count in Counter(r.outcome for r in results).items()) or "none"


def parse_flags():
    names = [library.name for library in LIBRARIES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", action="append", choices=names, help="only this one; may be repeated")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the checks whose names have this pattern")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: the number of cores")
    parser.add_argument("--build", type=Path, metavar="DIR", help="keep the builds here for the next run")
    return parser.parse_args()


def find_gpu(folder):
    """Returns the compute capability and the name of torch's GPU, or None. This process must not hold its memory."""
    done = run_python(["-c", _DESCRIBE_GPU], folder)
    if done.returncode:
        sys.exit(f"error: torch does not start:\n{done.stdout}")
    for line in done.stdout.splitlines():
        if line.startswith("GPU "):
            return line.split(maxsplit=2)[1:]
    return None


def check_all(flags):
    """Returns the exit status."""
    gpu = find_gpu(flags.build)
    # Without a GPU, one architecture shows as much as six.
    os.environ["TORCH_CUDA_ARCH_LIST"] = gpu[0] if gpu else "9.0"
    toolchain = find_toolchain(installed_torch())
    if reason := why_no_cuda(toolchain):
        raise BuildError(f"this command needs nvcc and a CUDA build of torch: {reason}")
    where = gpu[1] if gpu else "the CPU, since torch finds no GPU"
    print(f"torch {toolchain.torch.version} and CUDA {toolchain.cuda.major}. The checks run on {where}.", flush=True)

    libraries = [library for library in LIBRARIES if not flags.library or library.name in flags.library]
    at_once = min(len(libraries), flags.jobs)
    # The builds get twice their share of the cores, since the small ones soon end.
    os.environ["MAX_JOBS"] = str(math.ceil(2 * flags.jobs / at_once) if flags.jobs > at_once else 1)
    run = Run(toolchain, "cuda" if gpu else "cpu", flags)
    with ThreadPoolExecutor(at_once) as builders:
        builds = {library.name: builders.submit(run.check, library) for library in libraries}
    # The timing comes last, so that it has the GPU to itself.
    if "examples" in [name for name, build in builds.items() if build.result()]:
        run.time_activation()

    for reason, count in Counter(r.reason for r in run.results if r.outcome == "skipped").items():
        print(f"{count} skipped: {reason}")
    failures = [result for result in run.results if result.outcome == "failed"]
    for failure in failures:
        print(f"FAILED {failure.name}")
    print(f"{counts(run.results)}, on {where}.")
    if not gpu:
        print("NO CUDA CODE HAS RUN.")
    return 1 if failures else 0


def main():
    flags = parse_flags()
    with tempfile.TemporaryDirectory() as temporary:
        flags.build = (flags.build or Path(temporary)).resolve()
        try:
            return check_all(flags)
        except BuildError as error:
            return f"error: {error}"


if __name__ == "__main__":
    sys.exit(main())
