"""Importing this gives PyTorch the devices `toy:0` and `toy:1`. It is also the module `torch.toy`."""

import sys
from pathlib import Path

import torch


def is_available() -> bool:
    return True


def device_count() -> int:
    return 2


def current_device() -> int:
    return torch.accelerator.current_device_index()


torch.ops.load_library(Path(__file__).with_name("libtoy.so"))
torch.utils.rename_privateuse1_backend("toy")
torch._register_device_module("toy", sys.modules[__name__])
torch.utils.generate_methods_for_privateuse1_backend()
