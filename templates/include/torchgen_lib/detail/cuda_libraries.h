#pragma once
// ATen's CUDA headers include those of NVIDIA's libraries, which a small toolkit lacks. This header comes before them.

#if !__has_include(<cusparse.h>) || !__has_include(<cublas_v2.h>) || !__has_include(<cusolverDn.h>)
#error "PyTorch's CUDA headers need those of cuSPARSE, cuBLAS and cuSOLVER. Install the whole CUDA toolkit, or run \
`pip install nvidia-cusparse nvidia-cublas nvidia-cusolver` where torch is installed (for CUDA 12, add -cu12 to each \
name). Then configure the build again."
#endif
