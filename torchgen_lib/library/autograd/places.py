"""Where an autograd kernel finds the differentiable outputs of its call, and in which calls they are differentiable."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.emit.autograd_call import Call
from torchgen_lib.model.derivative import DifferentiabilityInfo, outputs_of


class Place(NamedTuple):
    """The C++ for a differentiable output. A result that may be a written argument has two places."""

    position: int
    value: str
    is_written: bool
    is_view: bool
    is_used: str
    """The test of whether the output is in this place, or "" if it always is."""
    is_differentiable: str
    """The variable that holds the output's condition, or "" if it has none."""

    def where_differentiable(self, statement: str) -> str:
        """Returns the statement, for the calls in which the output is here and differentiable."""
        return only_if(statement, self.is_used, self.is_differentiable)


def only_if(statement: str, *tests: str) -> str:
    """Returns the statement under an `if` of the tests that are not empty."""
    test = " && ".join([test for test in tests if test])
    return f"if ({test}) {statement}" if test else statement


def condition_variable(call: Call, position: int) -> str:
    """Returns the name of the kernel's variable that holds the condition of an output."""
    return call.local(f"is_differentiable_{position}")


def places_of(call: Call, info: DifferentiabilityInfo) -> list[Place]:
    """Returns the places of the differentiable outputs, in order."""
    conditional = [condition.output for condition in info.conditions]
    places = []
    for position in info.outputs:
        output = outputs_of(call.function)[position]
        condition = condition_variable(call, position) if position in conditional else ""
        place = Place(position, call.outputs[position], call.is_written(position), bool(output.viewed), "", condition)
        if output.stands_for:
            argument = output.stands_for.name
            places.append(place._replace(value=argument, is_written=True, is_used=f"ad::is_given({argument})"))
            places.append(place._replace(is_used=f"!ad::is_given({argument})"))
        else:
            places.append(place)
    return places
