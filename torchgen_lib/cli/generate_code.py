"""Does the job of PyTorch's tools/setup_helpers/generate_code.py, and takes its flags. Run it in PyTorch's root.

It writes ATen's autograd, the Python bindings, annotated_fn_args.py, the bindings of the view-meta classes and, if
asked, the TorchScript lazy backend.

example:
  torchgen-lib generate-code --native-functions-path aten/src/ATen/native/native_functions.yaml \\
      --tags-path aten/src/ATen/native/tags.yaml --gen-dir build
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.aten_autograd.layout import AutogradLayout
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_autograd.plan import plan_aten_autograd
from torchgen_lib.aten_bindings.load import parse_deprecated
from torchgen_lib.aten_bindings.plan import plan_annotated_arguments, plan_bindings, plan_view_metas
from torchgen_lib.cli import autograd_flags, selection_flags
from torchgen_lib.cli.aten_paths import IN_CHECKOUT
from torchgen_lib.cli.autograd_inputs import AutogradFolder, aten_templates
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.lazy_torchscript import torchscript_backend
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.load.operator_list import parse_operator_list
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.selection import parse_selection_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.diagnostics import InputError

_SUBSETS = ("libtorch", "pybindings", "python")
_DEFAULT = "default: %(default)s"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paths = parser.add_argument_group("paths")
    native = f"{IN_CHECKOUT}/native"
    add_flag(paths, "--native-functions-path", metavar="FILE", default=f"{native}/native_functions.yaml", help=_DEFAULT)
    add_flag(paths, "--tags-path", metavar="FILE", default=f"{native}/tags.yaml", help=_DEFAULT)
    help = f"the folder with derivatives.yaml, deprecated.yaml and templates/ ({_DEFAULT})"
    add_flag(paths, "--autograd-dir", metavar="DIR", default="tools/autograd", help=help)
    help = "the folder under which torch/csrc and torch/testing are written (default: the current one)"
    add_flag(paths, "--gen-dir", metavar="DIR", default="", help=help)
    help = "the folder that takes the place of torch/csrc, and that gets annotated_fn_args.py"
    add_flag(paths, "--install-dir", metavar="DIR", help=help)

    parts = parser.add_argument_group("what to generate")
    help = "only autograd (libtorch), the bindings (pybindings) or annotated_fn_args.py (python)"
    add_flag(parts, "--subset", choices=_SUBSETS, help=help)
    add_switch(parts, "--gen-lazy-ts-backend", "also write the TorchScript lazy backend")
    add_switch(parts, "--per-operator-headers", "make that backend include per-operator headers, as ATen's build does")
    add_switch(parts, "--force-schema-registration", "changes nothing, as in generate_code.py; CMake passes it")

    selecting = parser.add_argument_group("which operators get autograd kernels")
    one_file = selecting.add_mutually_exclusive_group()
    help = "a YAML list of operators, each of which stands for all its overloads"
    add_flag(one_file, "--selected-op-list-path", metavar="FILE", help=help)
    add_flag(one_file, "--operators-yaml-path", metavar="FILE", help="a selection file")
    autograd_flags.add_arguments(selecting)


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    subsets = [flags.subset] if flags.subset else _SUBSETS
    folder = _autograd_folder(flags.autograd_dir)
    selections = _selections(flags, parser)
    operators = parse_native_yaml(flags.native_functions_path, flags.tags_path)
    functions = operators.native_functions
    trained = autograd_flags.trained_operators(selections, functions)
    derivatives = parse_aten_derivatives(folder.derivatives, operators)
    aten_template_dir = aten_templates(flags.native_functions_path)
    version = detect_version(aten_template_dir)

    csrc = flags.install_dir or os.path.join(flags.gen_dir, "torch/csrc")
    autograd_out = os.path.join(csrc, "autograd/generated")
    parts = []
    if "libtorch" in subsets:
        with_kernels = not flags.disable_autograd
        plan = plan_aten_autograd(functions, derivatives, version, AutogradLayout(), trained, with_kernels)
        parts.append(Generated(autograd_out, "autograd", render(plan.tasks, folder.templates)))
    if "pybindings" in subsets:
        plan = plan_bindings(operators, derivatives, parse_deprecated(folder.deprecated, functions), version)
        warn(*plan.warnings)
        parts.append(Generated(autograd_out, "bindings", render(plan.tasks, folder.templates)))
    if "python" in subsets:
        out = flags.install_dir or os.path.join(flags.gen_dir, "torch/testing/_internal/generated")
        plan = plan_annotated_arguments(operators, version)
        parts.append(Generated(out, "annotated_arguments", render(plan.tasks, folder.templates)))

    # generate_code.py writes this file for every subset, and does not let --install-dir move it.
    out = os.path.join(flags.gen_dir, "torch/csrc/functionalization/generated")
    parts.append(Generated(out, "view_metas", render(plan_view_metas(operators, trained).tasks, aten_template_dir)))
    if flags.gen_lazy_ts_backend:
        aten_folder = os.path.dirname(os.path.dirname(flags.native_functions_path))
        out = os.path.join(csrc, "lazy/generated")
        parts.append(torchscript_backend(operators, aten_folder, out, flags.per_operator_headers))
    write_generated(*parts)


def _autograd_folder(path: str) -> AutogradFolder:
    folder = AutogradFolder.at(path)
    if not os.path.exists(folder.derivatives):
        help = "run this in the root of PyTorch's source, or name tools/autograd with --autograd-dir"
        raise InputError(fault_without_location(f"{path} is not a folder with derivatives.yaml", help))
    return folder


def _selections(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Selection]:
    given = selection_flags.lists_from(flags, parser)
    if flags.selected_op_list_path:
        given.append(parse_operator_list(flags.selected_op_list_path).for_training().with_all_overloads())
    if flags.operators_yaml_path:
        given.append(parse_selection_yaml(flags.operators_yaml_path))
    return given + selection_flags.external_from(flags, parser, has_selection=bool(given))
