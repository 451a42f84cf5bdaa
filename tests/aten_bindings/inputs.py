"""Inputs for `bindings` and `generate-code`."""

from tests.support.trees import SITE, source_tree

AUTOGRAD_IN_WHEEL = "torchgen/packaged/autograd"


def arguments(aten, output, autograd):
    return [str(path) for path in (aten / "native/native_functions.yaml", aten / "native/tags.yaml", output, autograd)]


def small_tree(root, operators, derivatives="[]", deprecated="[]"):
    """Fills a folder as a checkout of PyTorch, and returns the arguments of `bindings`, which then writes to `out/`."""
    autograd = root / "tools/autograd"
    autograd.mkdir(parents=True)
    (autograd / "derivatives.yaml").write_text(derivatives)
    (autograd / "deprecated.yaml").write_text(deprecated)
    (autograd / "templates").symlink_to(SITE / AUTOGRAD_IN_WHEEL / "templates")
    return arguments(source_tree(root / "aten/src/ATen", operators), root / "out", autograd)
