"""Runs OpInfo's samples on lazy tensors, with the wheel's kernels and then with ours. test_torchscript.py runs this."""

import ctypes
import itertools
import sys
import warnings
from pathlib import Path

import torch
import torch._lazy.metrics
import torch._lazy.ts_backend
import yaml
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_map_only

SAMPLES = 4


def outcome(operator, sample):
    def to_lazy(value):
        return tree_map_only(torch.Tensor, lambda tensor: tensor.to("lazy"), value)

    torch.manual_seed(0)
    try:
        result = operator(to_lazy(sample.input), *to_lazy(sample.args), **to_lazy(sample.kwargs))
        return tree_map_only(torch.Tensor, lambda tensor: tensor.cpu(), result)
    except (RuntimeError, IndexError):
        return None


def main(root):
    warnings.simplefilter("ignore")
    backend = yaml.safe_load((root / "aten/src/ATen/native/ts_native_functions.yaml").read_text())
    overloads = backend["full_codegen"] + backend["supported"]
    names = {overload.partition(".")[0] for overload in overloads + backend["autograd"]}
    calls = []
    for entry in op_db:
        # The values of an empty tensor are arbitrary.
        if (entry.aten_name or entry.name) in names and "empty" not in entry.name and torch.float32 in entry.dtypes:
            for sample in itertools.islice(entry.sample_inputs("cpu", torch.float32), SAMPLES):
                calls += [(entry.name, variant, sample) for variant in (entry.op, entry.inplace_variant) if variant]

    torch._lazy.ts_backend.init()
    expected = [outcome(operator, sample) for _, operator, sample in calls]
    ctypes.CDLL(str(root / "backend.so")).register_kernels()
    for overload in overloads:
        assert "\nLazy (inactive):" in torch._C._dispatch_dump(f"aten::{overload}"), overload

    torch._lazy.metrics.reset()
    for (name, operator, sample), stock in zip(calls, expected, strict=True):
        torch.testing.assert_close(outcome(operator, sample), stock, rtol=0, atol=0, equal_nan=True, msg=name)
    computed = sum(result is not None for result in expected)
    kernels = [counter for counter in torch._lazy.metrics.counter_names() if counter.startswith("lazy::")]
    print(f"{computed} of {len(calls)} calls have results, from {len(kernels)} kernels")
    assert computed > 400 and len(kernels) > 80


if __name__ == "__main__":
    main(Path(sys.argv[1]))
