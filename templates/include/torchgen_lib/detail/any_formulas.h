#pragma once
// All that a derivative formula may use. A source whose formulas need less includes plain_formulas.h.

#include <ATen/ATen.h>
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/core/IListRef.h>
#include <ATen/core/List.h>
#include <ATen/core/grad_mode.h>
#include <torchgen_lib/detail/formula_values.h>
#include <torchgen_lib/formulas.h>
