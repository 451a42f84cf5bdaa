"""A valid file of every kind, each with the command that generates from it."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, ROOT, source_tree
from torchgen_lib.cli.main import main

_EXAMPLES = ROOT / "examples"
_SELECTION = """\
include_all_operators: false
operators:
  aten::add: {}
  aten::mul.out:
    include_all_overloads: false
    is_root_operator: true
et_kernel_metadata:
  aten::add.out: [default]
"""
_TAGS = "".join(f"- tag: {tag}\n  desc: |\n    Says {tag}.\n" for tag in ("pointwise", "out", "inplace", "generated"))


class Sample(NamedTuple):
    path: Path
    """The file under test. It holds `text`, until a test writes something else."""
    text: str
    generate: list
    """The command line. The caller adds the output folder at its end."""
    check: list


def run(*arguments):
    """Runs `torchgen-lib` in this process, and returns the exit status."""
    try:
        return main(list(map(str, arguments)))
    except SystemExit as exit:
        return exit.code


@functools.cache
def _operators_named_in(*texts):
    """Returns just those entries of ATen's file that the texts name, with which a command takes milliseconds."""
    words = {word.strip("_") for text in texts for word in re.findall(r"\w+", text)}
    words |= {f"{word}_copy" for word in words} | {word.removesuffix("_copy") for word in words}
    entries = re.split(r"^(?=- func)", (ATEN / "native/native_functions.yaml").read_text(), flags=re.M)[1:]
    return "".join(entry for entry in entries if re.match(r"- func: (\w+)", entry)[1].strip("_") in words)


def samples(folder):
    library = {name: (ROOT / "tests/library/features" / f"{name}.yaml") for name in ("kernels", "loops", "derivatives")}
    texts = {
        "library": library["kernels"].read_text(),
        "ufuncs": library["loops"].read_text(),
        "derivatives": library["derivatives"].read_text(),
        "aten": random_operators(5, 9),
        "tags": _TAGS,
        "backend": (_EXAMPLES / "backend/toy.yaml").read_text(),
        "overlay": (_EXAMPLES / "backend/overlay.yaml").read_text(),
        "lazy": (_EXAMPLES / "lazy/lazy.yaml").read_text(),
        "executorch": (ROOT / "tests/executorch/features/specialised.yaml").read_text(),
        "custom": (_EXAMPLES / "executorch/custom_ops.yaml").read_text(),
        "selection": _SELECTION,
    }
    operators = _operators_named_in(texts["backend"], texts["overlay"], texts["lazy"], texts["executorch"])
    aten = source_tree(folder / "small", operators)
    own = source_tree(folder / "own", "")
    tagged = source_tree(folder / "tagged", "- func: f(Tensor self) -> Tensor\n  tags: pointwise\n")
    paths = {name: folder / f"{name}.yaml" for name in texts}
    paths.update(aten=own / "native/native_functions.yaml", tags=tagged / "native/tags.yaml")

    in_library = ["--namespace", "vec", "--header", ROOT / "tests/library/features/loop_math.h"]
    with_formulas = [library["kernels"], library["loops"], "--derivatives", paths["derivatives"], *in_library]
    functions = folder / "functions.yaml"
    functions.write_text(texts["executorch"])
    small = ["--aten", aten]
    executorch = ["executorch", *small, "--functions-yaml-path"]
    commands = {
        "library": (["library", paths["library"], *in_library, "-d"], [*in_library, "--kind", "library"]),
        "ufuncs": (["library", paths["ufuncs"], *in_library, "-d"], [*in_library, "--kind", "library"]),
        "derivatives": (["library", *with_formulas, "-d"], None),
        "aten": (["aten", "-s", own, "--mps", "--xpu", "--mtia", "-d"], ["--kind", "aten"]),
        "tags": (["library", folder / "f.yaml", "--namespace", "myops", "--aten", tagged, "-d"], None),
        "backend": (["backend", *small, "-s", paths["backend"], "-o"], [*small, "--kind", "backend"]),
        "overlay": (["backend", *small, "-s", paths["overlay"], "-o"], [*small, "--kind", "overlay"]),
        "lazy": (["lazy", *small, "-s", paths["lazy"], "--no-lazy-shape", "-o"], [*small, "--kind", "backend"]),
        "executorch": ([*executorch, paths["executorch"], "-d"], [*small, "--kind", "executorch"]),
        "custom": (["executorch", "--custom-ops-yaml-path", paths["custom"], "-d"], [*small, "--kind", "executorch"]),
        "selection": (
            [*executorch, functions, "--selection", paths["selection"], "-d"],
            [*small, "--kind", "selection"],
        ),
    }
    (folder / "f.yaml").write_text("- func: f(Tensor self) -> Tensor\n")
    checks = {name: flags and [paths[name], *flags] for name, (_, flags) in commands.items()}
    checks.update(derivatives=with_formulas, tags=[paths["tags"], "--kind", "tags"])
    for name, text in texts.items():
        paths[name].write_text(text)
    return {name: Sample(paths[name], texts[name], commands[name][0], ["check", *checks[name]]) for name in texts}


KINDS = [
    *("library", "ufuncs", "derivatives", "aten", "tags", "backend"),
    *("overlay", "lazy", "executorch", "custom", "selection"),
]
