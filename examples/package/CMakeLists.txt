cmake_minimum_required(VERSION 3.22)
project(mypackage CXX)
find_package(TorchgenLib REQUIRED)
torch_op_library(ops MODULE mypackage._ops NAMESPACE mypackage
                 OPS csrc/ops.yaml DERIVATIVES csrc/derivatives.yaml SRCS csrc/kernels.cpp)
