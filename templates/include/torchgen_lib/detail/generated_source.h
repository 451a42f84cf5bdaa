#pragma once
// The first header of a source that has only generated code. It makes that source quicker to compile.

// With this, ATen's headers include only the operators that they use.
#ifndef AT_PER_OPERATOR_HEADERS
#define AT_PER_OPERATOR_HEADERS
#endif

// Such a source has no loop over a tensor's elements, so a higher level makes no call faster. Before gcc 12, the pragma
// would also undo the other options of the command line.
#if __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#pragma GCC optimize("O1")
#endif
