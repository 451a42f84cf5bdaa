"""Reads the `[torchgen]` section of the root cell's .buckconfig."""

# This is the cell of these rules. Buck2 resolves a macro's labels in the caller's cell, so ours must name their cell.
CELL = "rules_torchgen//"

def python():
    """Returns the interpreter, as words of a genrule's command."""
    return read_root_config("torchgen", "python", "python3")

def torch(target):
    """Returns the label of a target of torch.BUCK."""
    return _label("torch", target, "set `torch` in the [torchgen] section of .buckconfig to the package with PyTorch")

def torch_package():
    """Returns the package of torch.BUCK."""
    return torch("").removesuffix(":")

def executorch(target):
    """Returns the label of a target of executorch.BUCK."""
    return _label("executorch", target, "give `runtime`, or set `executorch` in the [torchgen] section of .buckconfig")

def cuda():
    """Returns the label of the library with CUDA's headers and runtime, or nothing if CUDA is turned off."""
    return read_root_config("torchgen", "cuda", None)

def cuda_archs():
    """Returns the list of GPU architectures, as text. It is empty for those of the torch build."""
    return read_root_config("torchgen", "cuda_archs", "")

def aten_yaml_files():
    """Returns ATen's YAML files by their paths for a command that has the flag `--aten=.aten`."""
    return {".aten/native/native_functions.yaml": torch("native_functions"), ".aten/native/tags.yaml": torch("tags_yaml")}

def _label(setting, target, advice):
    """Returns the label of a target in the package that a setting names. Fails with the advice if it is not set."""
    package = read_root_config("torchgen", setting, None)
    if not package:
        fail(advice + "; see docs/buck2.md")
    return package + ":" + target
