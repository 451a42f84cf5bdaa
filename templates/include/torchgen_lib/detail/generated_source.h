#pragma once
// The first header of a source that has only generated code.

// With this, ATen's headers include only the operators that they use, which saves seconds.
#ifndef AT_PER_OPERATOR_HEADERS
#define AT_PER_OPERATOR_HEADERS
#endif
