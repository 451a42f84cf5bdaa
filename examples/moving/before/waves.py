"""The library's Python module when all is written by hand. The generated module replaces it."""

from pathlib import Path

import torch

torch.ops.load_library(Path(__file__).with_name("libwaves.so"))

block_mean = torch.ops.waves.block_mean
find_peaks = torch.ops.waves.find_peaks


@torch.library.register_fake("waves::block_mean")
def _(signal, width=2):
    return signal.new_empty(signal.size(0) // width)


@torch.library.register_fake("waves::block_mean_backward")
def _(grad, length, width):
    return grad.new_empty(length)


@torch.library.register_fake("waves::find_peaks")
def _(signal, height=0.0):
    return signal.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)
