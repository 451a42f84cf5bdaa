"""What the drawn schemas cannot show: the kernels of ops.yaml read their arguments in C++."""

import myops
import pytest
import torch


def test_a_custom_class_is_passed_and_returned():
    assert myops.successor(torch.classes.myops.Counter(4)).count == 5


def test_a_list_of_strings_outlives_the_call():
    words = [letter * 40 for letter in "abc"]
    assert myops.joined(words, words[:1]) == "".join(words) + words[0]


def test_defaults_are_pytorchs_in_every_language():
    assert torch.ops.myops.show() == "0 BFloat16 cuda:1 [True] [0.5, 0.5] (0,2) [3, 3][4, 4]"
    assert myops.show() == myops.show_from_cpp() == torch.ops.myops.show()


def test_a_device_chooses_the_kernel():
    assert myops.steps(3).tolist() == myops.steps(3, "cpu").tolist() == [0, 1, 2]
    assert myops.steps(3, "meta").is_meta
    with pytest.raises(NotImplementedError, match="'myops::steps' with arguments from the 'XPU' backend"):
        myops.steps(3, "xpu")


def test_an_operator_with_neither_tensor_nor_device_can_be_compiled():
    add_steps = torch.compile(lambda x: x + myops.steps_on_cpu(3), backend="aot_eager")
    assert add_steps(torch.ones(3)).tolist() == [1, 2, 3]


def test_hidden_tensors_choose_the_kernel_and_have_their_values():
    z = torch.tensor(1 + 2j)
    assert myops.total({"plain": z, "lazy": (z * 2).conj()}).item() == 3 - 2j
    with pytest.raises(NotImplementedError, match="Meta"):
        myops.total({"plain": z.to("meta")})
    with pytest.raises(RuntimeError, match="myops::total: vmap cannot take the argument 'terms'"):
        torch.vmap(lambda z: myops.total({"z": z}))(z.expand(2))


def test_only_new_results_are_copied():
    x, out = torch.ones(2), torch.zeros(2)
    filled, copy = myops.fill(x, out)
    assert filled is out
    assert copy.data_ptr() != x.data_ptr()


def test_a_kernel_that_does_not_return_its_written_argument_is_not_functionalized():
    fill = torch.func.functionalize(lambda x, keeps_its_word: myops.fill(x, x * 0, keeps_its_word)[0])
    assert fill(torch.ones(2), True).tolist() == [1, 1]
    with pytest.raises(RuntimeError, match="myops::fill cannot be compiled or functionalized"):
        fill(torch.ones(2), False)


def test_a_formula_reads_a_sized_list_and_a_list_of_symbool():
    pair = [torch.tensor(2.0, requires_grad=True), torch.tensor(3.0, requires_grad=True)]
    assert [grad.item() for grad in torch.autograd.grad(myops.product(pair, [True]), pair)] == [-3, -2]


def test_a_writing_operator_with_a_python_keyword_stays_in_the_graph():
    total = torch.ones(1)
    torch.compile(lambda total: myops.add_to(total, 2.0), backend="aot_eager", fullgraph=True)(total)
    assert total.item() == 3


def test_names_that_cpp_cannot_have():
    x = torch.ones(1)
    assert myops.delete(x, new=2).item() == 3
    assert torch.ops.myops.twin.default(x, 2).item() == 2
    assert torch.ops.myops.twin.again(x, **{"lambda": 2}).item() == -2


def test_a_function_with_several_overloads_takes_the_keywords_of_its_stub():
    assert myops.twin(torch.ones(1), lambda_=2).abs().item() == 2
