import pytest

from torchgen_lib import FunctionSchema, SchemaError, SchemaKind
from torchgen_lib.model.schema_parser import parse_aten_schema


def test_every_aten_schema_prints_back_and_parses_to_the_same(aten):
    assert len(aten.native_functions) > 3000
    for f in aten.native_functions:
        assert FunctionSchema.parse(str(f.func)) == f.func


def test_parts():
    text = "ns::f_.x(Tensor(a!) self, SymInt[2]? k=None, *, str s='a, b)', int[] d=[0,1]) -> Tensor(a!) result"
    func = FunctionSchema.parse(text)
    assert str(func) == text
    assert func.namespace == "ns"
    assert (func.name.name, func.name.overload_name, func.name.root, func.name.inplace) == ("f_", "x", "f", True)
    assert [a.default for a in func.arguments] == [None, "None", "'a, b)'", "[0,1]"]
    sizes = func.positional[1].type
    assert (sizes.is_optional, sizes.elem.is_list, sizes.elem.size, sizes.base) == (True, True, 2, "SymInt")
    assert [a.name for a in func.keyword_only] == ["s", "d"]
    assert (func.returns[0].name, func.returns[0].is_write) == ("result", True)


@pytest.mark.parametrize(
    ("text", "kind", "root"),
    [
        ("f(Tensor(a -> *) self) -> Tensor(a)[]", SchemaKind.functional, "f"),
        ("f_functional(Tensor self) -> Tensor", SchemaKind.functional, "f"),
        ("__iand__(Tensor(a!) self) -> Tensor(a!)", SchemaKind.inplace, "and"),
        ("__and__(Tensor self) -> Tensor", SchemaKind.functional, "and"),
        ("f.out(Tensor self, *, int k, Tensor(a!) out) -> Tensor(a!)", SchemaKind.out, "f"),
        ("f(Tensor self, Tensor(a!)[] state) -> ()", SchemaKind.mutable, "f"),
        ("f_(Tensor x) -> Tensor", SchemaKind.functional, "f_"),
        ("f_(Tensor(a!) x) -> ()", SchemaKind.mutable, "f_"),
        ("f.out(Tensor x, *, Tensor(a!) out) -> ()", SchemaKind.mutable, "f"),
        ("f.out(*, Tensor(a!) out, int k) -> Tensor(a!)", SchemaKind.mutable, "f"),
        ("f(int! k, Dict(str, (int, Tensor[](kept)))? d=None) -> ((int, int))", SchemaKind.functional, "f"),
    ],
)
def test_kinds(text, kind, root):
    func = FunctionSchema.parse(text)
    assert (func.kind, func.name.root, str(func)) == (kind, root, text)


def test_spacing_is_free():
    spaced = " f ( Tensor ( a -> * ) self,int [ 2 ] ? k = [ 1 , 2 ] , * , bool b=True )->( Tensor (a) [ ] ) "
    assert str(FunctionSchema.parse(spaced)) == "f(Tensor(a -> *) self, int[2]? k=[1,2], *, bool b=True) -> Tensor(a)[]"


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("^(Tensor self) -> ()", "expected an operator name"),
        ("f(Tensor self, ^Tensr x) -> ()", "unknown type 'Tensr'"),
        ("f(Tensor self, int^) -> ()", "expected an argument name"),
        ("f(Tensor self,^) -> ()", "expected a type"),
        ("f(int a ^b) -> ()", "unexpected 'b'"),
        ("f(str s=^'a) -> ()", "never closed"),
        ("f(Tensor^(a b) x) -> ()", "malformed alias annotation"),
        ("f((int ^int) x) -> ()", "expected ',' or"),
        ("f() -> Tensor a^, Tensor b", "unexpected"),
        ("f() -> (Tensor, ^Int)", "unknown type 'Int'"),
    ],
)
def test_a_fault_has_its_offset(marked, message):
    with pytest.raises(SchemaError, match=message) as caught:
        FunctionSchema.parse(marked.replace("^", ""))
    assert caught.value.offset == marked.index("^")


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("f(*, int a, ^*, int b) -> ()", "only once"),
        ("f(int a, ^*) -> ()", "no argument follows"),
        ("f(*, Tensor(a!) out, ^int k) -> ()", "out arguments come last"),
        ("f(int^(a) k) -> ()", "alias annotation"),
        ("f(Tensor^(a|b!) x) -> ()", "one alias set"),
        ("f(Tensor^(out!) x) -> ()", "malformed alias annotation"),
        ("f(^complex z) -> ()", "unknown type"),
        ("f(^(int, int) pair) -> ()", "expected a type"),
        ("f(Tensor! x) -> Tensor^!", "which argument it is"),
    ],
)
def test_atens_grammar_is_a_part_of_pytorchs(marked, message):
    FunctionSchema.parse(marked.replace("^", ""))
    with pytest.raises(SchemaError, match=message) as caught:
        parse_aten_schema(marked.replace("^", ""))
    assert caught.value.offset == marked.index("^")


def test_what_each_result_is():
    func = FunctionSchema.parse(
        "f(Tensor(v) x, Tensor(w!) y, Tensor(out!)? z) -> (Tensor(v!) a, Tensor(w!) b, Tensor(out!) c, Tensor(u!) d)"
    )
    assert [[a.name for a in func.aliased_by(r)] for r in func.returns] == [["x"], ["y"], ["z"], []]
    assert [r.name for r in func.returns if r.is_write] == ["b", "c"]
    assert [r.name for r in func.new_results] == ["a", "c", "d"]
    assert not func.is_conventional


def test_more_written_tensors_than_letters():
    func = FunctionSchema.parse(f"f({', '.join(f'Tensor! t{i}' for i in range(30))}) -> ()")
    assert len(func.mutations) == 30
    assert FunctionSchema.parse(str(func)) == func


def test_strings_in_a_list_default_keep_their_text():
    func = FunctionSchema.parse("""f(str[] s=[ "a b" , 'c,]' ], int k=1) -> ()""")
    assert [a.default for a in func.arguments] == ["""["a b",'c,]']""", "1"]
