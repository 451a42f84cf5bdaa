#pragma once
// After a function's declaration, this gives it the symbol of the C function `name`.

#ifdef __APPLE__
#define TORCHGEN_LIB_C_NAME(name) __asm__("_" name)
#else
#define TORCHGEN_LIB_C_NAME(name) __asm__(name)
#endif
