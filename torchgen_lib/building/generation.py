"""Describes the step of a build that runs the generator."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

import torchgen_lib
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.steps import Generation, with_flag
from torchgen_lib.library.input_names import stem_of
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.load.tags import tags_file
from torchgen_lib.support.own_templates import TEMPLATE_FOLDER, support_headers

_PACKAGE = os.path.dirname(os.path.abspath(torchgen_lib.__file__))


def describe_generation(attributes: Attributes, aten: str) -> Generation:
    """Returns the step that runs the command `library`. It reads the YAML, and raises `InputError` for its faults."""
    library = LibraryInputs(
        namespace=attributes.namespace,
        module=attributes.module,
        ops={stem_of(path): path for path in attributes.ops},
        derivatives=attributes.derivatives,
        headers={os.path.basename(path): path for path in attributes.hdrs},
        tags=tags_file(aten),
        shards=attributes.shards,
        stable_abi=attributes.stable_abi,
    )
    plan = plan_library(library)
    ops = absolute(attributes.ops)
    derivatives = absolute(attributes.derivatives)
    headers = absolute(attributes.hdrs)

    # PYTHONPATH is for a checkout, which is not installed. `python -m` would put the build folder on the path, and
    # then a library named `yaml` would be imported in place of PyYAML.
    command = ["env", f"PYTHONPATH={os.path.dirname(_PACKAGE)}", sys.executable, f"{_PACKAGE}/__main__.py"]
    command += ["library", *ops]
    command += ["--namespace", library.namespace, "--module", library.module, "--shards", str(library.shards)]
    command += with_flag("--derivatives", derivatives)
    command += with_flag("--header", headers)
    if library.stable_abi:
        command += ["--stable-abi", library.stable_abi]
    command += ["--aten", os.path.abspath(aten), "-d", "."]

    paths = [task.path for task in plan.tasks]
    return Generation(
        command=command,
        inputs=[*ops, *derivatives, *headers, os.path.abspath(library.tags), *_generator_files()],
        outputs=[*paths, *support_headers()],
        python_files=[path for path in paths if path.endswith((".py", ".pyi"))],
        library=library,
        plan=plan,
    )


def absolute(paths: Iterable[str]) -> list[str]:
    """Returns the paths made absolute, each once. The build runs in another folder."""
    return list(dict.fromkeys(os.path.abspath(path) for path in paths))


def _generator_files() -> list[str]:
    """Returns the generator's own modules and templates, so that a build generates again when one of them changes."""
    paths: set[str] = set()
    # A checkout has the templates beside the package, and a wheel has them inside it.
    for root in (_PACKAGE, os.path.abspath(TEMPLATE_FOLDER)):
        for folder, _, names in os.walk(root):
            if os.path.basename(folder) != "__pycache__":
                paths.update(os.path.join(folder, name) for name in names)
    return sorted(paths)
