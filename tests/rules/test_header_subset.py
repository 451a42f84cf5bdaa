"""The step that gives a compile just the headers that it includes."""

import subprocess

import pytest

from tests.support.trees import contents
from torchgen_lib.cli.build_steps.header_subset import main

COPIED = {
    "p/a.h": "",
    "p/a_native.h": '#include "a.h"\n',
    "p/b.h": '#include "sub/c.h"\n',
    "p/sub/c.h": '#pragma once\n#include "d.h"\n',
    "p/sub/d.h": '#include "../b.h"\n',
    "p/d.h": "",
}
READ = {"p/mine.h": '#include "a.h"\n', "p/include/deep.h": '#include "p/d.h"\n'}


def subset(folder, source, copied=COPIED):
    arguments = ["p/source.cpp", "in/p/source.cpp", "--package=p", "-d", "out/include", "-o", "out/source.cpp"]
    for name, text in {"p/source.cpp": source, **copied, **READ}.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(text.encode())
    for flag, names in (("--copy", copied), ("--read", READ)):
        arguments += [word for name in names for word in (flag, name, f"in/{name}")]
    assert main(arguments) == 0
    return {name.removeprefix("p/") for name in contents(folder / "out/include")}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", set()),
        ('#include <a.h>\n#include "other/a.h"\n', set()),
        ('#include "a_native.h"\n', {"a_native.h", "a.h"}),
        ('  #  include /* why */ \\\n "p/a.h"\r\n', {"a.h"}),
        ('#include "b.h"\n', {"b.h", "sub/c.h", "sub/d.h"}),
        ('#include "mine.h"\n', {"a.h"}),
        ("#include <deep.h>\n", {"d.h"}),
        ("#include HEADER\n", {name.removeprefix("p/") for name in COPIED}),
    ],
    ids=["empty", "foreign", "nested", "spacing", "cycle", "through_a_header", "unknown_directory", "macro"],
)
def test_which_headers_are_copied(tmp_path, monkeypatch, source, expected):
    monkeypatch.chdir(tmp_path)
    assert subset(tmp_path, source) == expected


@pytest.mark.cpp
def test_the_compiler_reads_the_copies_and_names_the_originals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subset(tmp_path, '#include "p/a.h"\n', {"p/a.h": '\ufeff#include "p/b.h"\n', "p/b.h": "\n#error from the copy\n"})
    (tmp_path / "in/p/b.h").write_text("#error from the original\n")
    command = ["c++", "-fsyntax-only", "-iquote", "in", "out/source.cpp"]
    errors = [
        line for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines() if "error:" in line
    ]
    assert len(errors) == 1
    assert errors[0].startswith("in/p/b.h:2:") and errors[0].endswith("from the copy")
