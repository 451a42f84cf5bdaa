import pytest

from tests.support.trees import TAGS, source_tree
from torchgen_lib import InputError, parse_native_yaml, parse_tags_yaml


def load(tmp_path, text, **options):
    return parse_native_yaml(source_tree(tmp_path, text) / "native/native_functions.yaml", TAGS, **options)


def test_aten_has_its_entries_groups_and_views(aten):
    assert sum(not f.generated for f in aten.native_functions) == 2584
    add = next(g for g in aten.groups if str(g.out.func.name) == "add.out")
    assert (str(add.functional.func.name), str(add.inplace.func.name), add.structured) == (
        "add.Tensor",
        "add_.Tensor",
        True,
    )
    assert aten.backend_indices["CPU"].index[add.out.func.name].kernel == "ufunc_add_CPU"
    transpose = next(g for g in aten.view_groups if g.view.root_name == "t")
    assert [str(f.func.name) for f in transpose] == ["t", "t_copy", "t_"]


@pytest.mark.parametrize(
    ("schema", "derived"),
    [
        (
            "f.a(Tensor self, *, int k=1) -> (Tensor x, Tensor y)",
            ["f.a_out(Tensor self, *, int k=1, Tensor(a!) out0, Tensor(b!) out1) -> (Tensor(a!), Tensor(b!))"],
        ),
        (
            "f_(Tensor(a!)[] self) -> ()",
            ["f.out(Tensor[] self, *, Tensor(a!)[] out) -> ()", "f(Tensor[] self) -> Tensor[] self_out"],
        ),
        (
            "f(Tensor self, Tensor(a!) state) -> Tensor",
            [
                "f.out(Tensor self, Tensor(a!) state, *, Tensor(b!) out) -> Tensor(b!)",
                "f_functional(Tensor self, Tensor state) -> (Tensor, Tensor state_out)",
            ],
        ),
    ],
)
def test_autogen(schema, derived, tmp_path):
    names = ", ".join(text.partition("(")[0] for text in derived)
    operators = load(tmp_path, f"- func: {schema}\n  dispatch: {{CPU: kernel}}\n  autogen: {names}\n")
    assert [str(f.func) for f in operators.native_functions if f.generated] == derived
    assert len(operators.groups) == 1
    assert len(operators.backend_indices["CompositeExplicitAutograd"].index) == len(derived)


def test_namespaces_and_ignored_keys(tmp_path):
    text = """
    - func: f(Tensor self) -> Tensor
      dispatch: {CPU: vendor::kernel, CUDA: kernel, MPS: kernel}
    - func: theirs::g(Tensor self) -> Tensor
    """
    operators = load(tmp_path, text, namespace="mine", ignore_keys=["MPS"])
    assert [(f.namespace, str(f.func.name), f.tags) for f in operators.native_functions] == [
        ("mine", "f", ()),
        ("theirs", "g", ()),
    ]
    assert {
        key: kernel.cpp_namespace for key, b in operators.backend_indices.items() for kernel in b.index.values()
    } == {
        "CPU": "vendor::native",
        "CUDA": "mine::native",
        "CompositeImplicitAutograd": "theirs::native",
    }


def test_anchors_and_merge_keys(tmp_path):
    text = """
    - &base
      func: f(Tensor self) -> Tensor
      variants: [method, function]
    - <<: *base
      func: g(Tensor self) -> Tensor
    """
    assert [(f.root_name, f.variants) for f in load(tmp_path, text).native_functions] == [
        ("f", ("function", "method")),
        ("g", ("function", "method")),
    ]


def test_tags(tmp_path):
    assert "pointwise" in parse_tags_yaml(TAGS)
    path = tmp_path / "tags.yaml"
    path.write_text("- {tag: a, desc: x}\n- {tag: a, desc: y}\n- {tag: b}\n- {tag: c d, desc: z}\n- {tga: e}\n")
    with pytest.raises(InputError) as caught:
        parse_tags_yaml(path)
    assert [d.location.line for d in caught.value.diagnostics] == [2, 3, 4, 5]
