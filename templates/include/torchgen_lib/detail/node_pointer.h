#pragma once
// How each version of PyTorch makes and holds a backward node.

#include <torch/csrc/autograd/function.h>

#include <memory>

namespace torchgen_lib::autograd {

// Nodes are held by shared_ptr before torch 2.13, and by intrusive_ptr since.
using AnyNode = decltype(torch::autograd::Edge::function);
template <class T, class Pointer = AnyNode>
struct NodeTraits {
  static auto make() { return c10::make_intrusive<T>(); }
};
template <class T, class Base>
struct NodeTraits<T, std::shared_ptr<Base>> {
  // `deleteNode`, which frees a long chain without recursion, is found by its argument in the versions that have it.
  static auto make() { return std::shared_ptr<T>(new T(), [](T* node) { deleteNode(node); }); }
};
template <class T>
using NodePointer = decltype(NodeTraits<T>::make());

#include <torchgen_lib/detail/announce.inc>

} // namespace torchgen_lib::autograd
