"""What the `[torchgen]` section of the root cell's .buckconfig sets."""

# The cell of these rules. A label in a macro is resolved in the caller's cell, so it has to name ours.
CELL = "rules_torchgen//"

_NO_TORCH = "set `torch` in the [torchgen] section of .buckconfig to the package with PyTorch; see docs/buck2.md"
_NO_EXECUTORCH = "give `runtime`, or set `executorch` in the [torchgen] section of .buckconfig; see docs/buck2.md"

def python():
    """Returns the interpreter, as words of a genrule's command."""
    return read_root_config("torchgen", "python", "python3")

def torch(target):
    """Returns the label of a target of torch.BUCK."""
    return (read_root_config("torchgen", "torch", None) or fail(_NO_TORCH)) + ":" + target

def executorch(target):
    """Returns the label of a target of executorch.BUCK."""
    return (read_root_config("torchgen", "executorch", None) or fail(_NO_EXECUTORCH)) + ":" + target

def cuda():
    """Returns a list of the library with CUDA's headers and runtime. It is empty if there is to be no CUDA."""
    label = read_root_config("torchgen", "cuda", None)
    return [label] if label else []
