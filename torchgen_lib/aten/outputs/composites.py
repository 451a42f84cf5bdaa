"""Generates `CompositeViewCopyKernels.cpp`: the kernels of `_copy` views and of the forms that `autogen` derives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.layout import (
    COMPOSITES,
    SOURCES_PART,
)
from torchgen_lib.aten.operator_index import OperatorIndex, function_root
from torchgen_lib.emit import (
    composites,
    reads,
)
from torchgen_lib.emit.includes import (
    headers_of,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.registration import DerivedKernel, derived_kernels

PARTS = (SOURCES_PART,)


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    shards = index.options.layout.shards(COMPOSITES, derived_kernels(index.operators), function_root)
    for path, shard in shards.items():
        yield Task(path, source, shard, headers_of([kernel.target for kernel in shard], "_ops"))


@fills_template("CompositeViewCopyKernels.cpp", reads.CPP_TYPES | {"generated"})
def source(task: Task[Sequence[DerivedKernel]]) -> Placeholders:
    view_copies = []
    functional_forms = []
    out_forms = []
    for kernel in task.content:
        f = kernel.function
        if not f.generated:
            view_copies.append(kernel)
        if f.func.out:
            out_forms.append(kernel)
        elif f.generated:
            functional_forms.append(kernel)
    return {
        "ops_headers": include_lines(task.includes),
        "CompositeViewCopyKernel_Definitions": composites.definitions(view_copies),
        "GeneratedCompositeFunctional_Definitions": composites.definitions(functional_forms),
        "GeneratedCompositeOut_Definitions": composites.definitions(out_forms),
    }
