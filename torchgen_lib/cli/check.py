"""Reports the faults in YAML files of any kind, and writes nothing.

Files that belong together are checked together: operators with their derivatives, tags and headers, and a backend with
its overlays. An operator that has no namespace, in its schema or from --namespace, is ATen's.

example:
  torchgen-lib check softclip.yaml derivatives.yaml softclip_math.h --namespace myops
"""

from __future__ import annotations

import argparse

from torchgen_lib.cli.check_files import Checker
from torchgen_lib.cli.file_kinds import Kind
from torchgen_lib.cli.flags import add_switch
from torchgen_lib.cli.library_flags import add_stable_abi, checked_namespace
from torchgen_lib.model.operator import ATEN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="YAML files, and a library's C++ headers")
    add("--namespace", metavar="NS", help="the namespace of a library's operators (default: that of its schemas)")
    add("--kind", choices=[kind.value for kind in Kind], help="what every FILE is, where its keys do not tell")
    add("--derivatives", action="append", default=[], metavar="FILE", help="as for `library`; the same as a FILE")
    add("--header", action="append", default=[], metavar="FILE", help="as for `library`; the same as a FILE")
    add("--aten", metavar="DIR", help="ATen's folder (default: the installed torch's)")
    add_stable_abi(parser)
    add_switch(parser, "--skip-unknown", "as for `backend`: only warn of operators that this torch does not have")
    add_switch(parser, "--use-aten-lib", "as for `executorch`: kernels take at::Tensor")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    if flags.namespace not in (None, ATEN):
        checked_namespace(flags.namespace, parser)
    Checker(flags, parser).check()
