"""Runs the three functions of torchgen that write the files of `torchgen-lib bindings`, with that command's arguments.

torchgen has no command for them.
"""

from __future__ import annotations

import importlib
import os
import sys


def main() -> None:
    native_functions, tags, out, autograd = sys.argv[1:]
    os.makedirs(out, exist_ok=True)
    # These are imported by name, so that the type checker leaves torchgen alone.
    bindings = importlib.import_module("torchgen.packaged.autograd.gen_autograd")
    annotated = importlib.import_module("torchgen.packaged.autograd.gen_annotated_fn_args")
    views = importlib.import_module("torchgen.gen_functionalization_type")
    everything = bindings.SelectiveBuilder.get_nop_selector()
    aten_templates = os.path.join(os.path.dirname(native_functions), os.pardir, "templates")

    bindings.gen_autograd_python(native_functions, tags, out, autograd)
    annotated.gen_annotated(native_functions, tags, out, autograd)
    views.gen_functionalization_view_meta_classes(native_functions, tags, everything, out, aten_templates)


if __name__ == "__main__":
    main()
