"""Every golden case generates exactly the files in its `expected/` folder. `tests/support/golden.py` has the layout."""

import difflib
import shutil

import pytest

from tests.support.golden import EXPECTED, TESTS, all_cases, generate, read_files, update

PRODUCTS = {"aten", "aten_autograd", "aten_bindings", "backend", "executorch", "explain", "library"}
ADVICE = "If this change is intended, run tools/update-golden and review the diff."


def product_of(case):
    return case.relative_to(TESTS).parts[0]


def differences(case):
    """Returns a description of each file that is missing, extra or changed."""
    expected = read_files(case / EXPECTED)
    generated = generate(case)
    found = []
    for name in sorted(expected.keys() | generated.keys()):
        if name not in generated:
            found.append(f"{name} is expected, but was not generated")
        elif name not in expected:
            found.append(f"{name} was generated, but is not expected")
        elif expected[name] != generated[name]:
            old = expected[name].decode().splitlines(keepends=True)
            new = generated[name].decode().splitlines(keepends=True)
            found.append("".join(difflib.unified_diff(old, new, f"expected/{name}", f"generated/{name}")))
    return found


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: f"{product_of(case)}/{case.name}")
def test_the_output_is_as_expected(case):
    found = differences(case)
    if found:
        pytest.fail("\n".join([*found, ADVICE]), pytrace=False)


def test_every_product_has_a_case():
    assert {product_of(case) for case in all_cases()} == PRODUCTS


def test_every_expected_folder_has_a_command():
    assert sorted(folder.parent for folder in TESTS.glob(f"*/golden/*/{EXPECTED}")) == all_cases()


def test_each_kind_of_difference_is_reported_and_an_update_mends_it(tmp_path):
    case = shutil.copytree(TESTS / "executorch/golden/custom_operators", tmp_path / "case")
    (case / EXPECTED / "Functions.h").unlink()
    (case / EXPECTED / "Old.h").write_text("")
    with (case / EXPECTED / "RegisterSchema.cpp").open("a") as file:
        file.write("// One more line.\n")

    extra, missing, changed = differences(case)
    assert extra == "Functions.h was generated, but is not expected"
    assert missing == "Old.h is expected, but was not generated"
    assert "-// One more line.\n" in changed

    assert update(case)
    assert differences(case) == []
    assert not update(case)
