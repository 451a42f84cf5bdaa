"""A file that was written for another reader gets one fault from every command, however long it is."""

import json

import pytest

from tests.support.samples import KINDS, run, samples

COUNT = 600
FOREIGN = {
    "other keys": "".join(f"- schema: op{i}(Tensor self) -> Tensor\n  autograd: true\n" for i in range(COUNT)),
    "bare names": "".join(f"- op{i}\n" for i in range(COUNT)),
    "a key for each operator": "".join(f"op{i}: {{kernel: k{i}}}\n" for i in range(COUNT)),
    "a backend in a list": "- backend: XLA\n  cpp_namespace: xla\n  supported: [abs]\n",
}
# Kinds of ours that share no first key, and so must refuse each other's files.
UNRELATED = ("library", "derivatives", "tags", "backend", "selection")


def errors(capsys, sample, text, output):
    sample.path.write_text(text)
    assert run(*sample.generate, output, "--format", "json") == 1
    return [record for record in json.loads(capsys.readouterr().out) if record["severity"] == "error"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_foreign_file(kind, tmp_path, capsys):
    sample = samples(tmp_path)[kind]
    for layout, text in FOREIGN.items():
        found = errors(capsys, sample, text, tmp_path / "out")
        assert [(record["file"], record["line"]) for record in found] == [(str(sample.path), 1)], layout


@pytest.mark.parametrize("kind", UNRELATED)
def test_a_file_of_another_kind(kind, tmp_path, capsys):
    by_kind = samples(tmp_path)
    for other in UNRELATED:
        # An operator file may be a backend's overlay.
        if other != kind and (kind, other) != ("backend", "library"):
            assert len(errors(capsys, by_kind[kind], by_kind[other].text, tmp_path / "out")) == 1, other


def test_the_help_names_the_kind(tmp_path, capsys):
    by_kind = samples(tmp_path)
    (record,) = errors(capsys, by_kind["library"], by_kind["derivatives"].text, tmp_path / "out")
    assert record["help"] == "with its key 'name', this looks like a file of derivatives"


def test_a_backend_whose_lists_have_mappings(tmp_path, capsys):
    text = "backend: XLA\ncpp_namespace: xla\nsupported:\n" + "  - func: abs\n" * COUNT
    (record,) = errors(capsys, samples(tmp_path)["backend"], text, tmp_path / "out")
    assert f"{COUNT} of the {COUNT} items here are mappings" in record["message"]


def test_mistakes_among_good_entries_each_get_their_fault(tmp_path, capsys):
    text = "".join(f"- {'fnc' if i < 3 else 'func'}: f{i}(Tensor self) -> Tensor\n" for i in range(7))
    found = errors(capsys, samples(tmp_path)["library"], text, tmp_path / "out")
    assert [(record["line"], record["help"]) for record in found] == [(n, "did you mean 'func'?") for n in (1, 2, 3)]
