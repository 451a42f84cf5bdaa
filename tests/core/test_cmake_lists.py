"""The paths in the lists of `--output-dependencies`."""

import ntpath
import os

from torchgen_lib.cli.cmake_lists import cmake_list


def test_paths_have_forward_slashes_on_windows_too(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", ntpath.sep)
        text = cmake_list(r"C:\build\sources.cmake", ["ops/add.h", "Functions.h"], r"C:\build\aten")
    assert text == b'set(\nsources\n    "C:/build/aten/Functions.h"\n    "C:/build/aten/ops/add.h"\n)\n'


def test_a_backslash_in_a_name_stays_elsewhere():
    assert rb'"a\\b/c.h"' in cmake_list("sources.cmake", ["c.h"], r"a\b")
