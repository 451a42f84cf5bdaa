"""Runs a share of some files' checks in this process, and appends the start and the outcome of each to a log."""

import argparse
import faulthandler
import json
import re
import sys
import traceback
from pathlib import Path

import small_pytest
import torch
import torch._dynamo  # It comes before the checks, so that none of its imports gets our pytest.
from libraries import NOT_ON_ANY_DEVICE, NOT_ON_CUDA

# A check that takes longer is taken to hang.
_SECONDS = 200


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--device", required=True)
    parser.add_argument("--log", required=True)
    parser.add_argument("--only", default="", help="a pattern that the names of the checks must have")
    parser.add_argument("--share", nargs=2, type=int, default=[0, 1], metavar=("INDEX", "COUNT"))
    parser.add_argument("--done", type=int, default=0, help="how many checks of the share have run already")
    parser.add_argument("--default-device", action="store_true", help="make tensors on the device by default")
    flags = parser.parse_args()

    torch.set_num_threads(1)
    if flags.default_device:
        torch.set_default_device(flags.device)
    checks = [check for path in flags.files for check in small_pytest.collect(path, flags.device)]
    assert checks, "these files have no checks"
    checks = [check for check in checks if re.search(flags.only, check.name)]
    index, count = flags.share
    with open(flags.log, "a", buffering=1) as log:
        for check in checks[index::count][flags.done :]:
            print(json.dumps([check.name, "started", ""]), file=log)
            faulthandler.dump_traceback_later(_SECONDS, exit=True, file=sys.__stderr__)
            print(json.dumps([check.name, *_outcome(check, flags.device)]), file=log)
            # After a kernel's fault this raises too. The remaining checks then need a new process.
            _wait_for(flags.device)
    faulthandler.cancel_dump_traceback_later()


def _outcome(check, device):
    """Returns `passed`, `skipped` or `failed`, and the reason."""
    left_out = NOT_ON_ANY_DEVICE | NOT_ON_CUDA if device == "cuda" else NOT_ON_ANY_DEVICE
    for pattern, reason in left_out.items():
        if re.search(pattern, check.name):
            return "skipped", reason
    torch.manual_seed(0)
    try:
        check.run()
        _wait_for(device)
    except small_pytest.Skipped as reason:
        return "skipped", str(reason)
    except Exception:
        return "failed", traceback.format_exc()
    return "passed", ""


def _wait_for(device):
    if device == "cuda":
        torch.cuda.synchronize()


if __name__ == "__main__":
    main()
