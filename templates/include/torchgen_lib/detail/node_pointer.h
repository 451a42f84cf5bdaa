#pragma once
// How each version of PyTorch makes and holds a backward node.

#include <torch/csrc/autograd/function.h>

#include <memory>
#include <type_traits>

namespace torchgen_lib::autograd {

// Nodes are held by shared_ptr before torch 2.13, and by intrusive_ptr since.
using AnyNode = decltype(torch::autograd::Edge::function);

// Returns the first owner of a node that `new` has made.
template <class Pointer = AnyNode, class Node = torch::autograd::Node>
Pointer adopt(std::type_identity_t<Node>* node) {
  if constexpr (std::is_same_v<Pointer, std::shared_ptr<Node>>) {
    // `deleteNode`, which frees a long chain without recursion, is found by its argument in the versions that have it.
    return Pointer(node, [](Node* unused) { deleteNode(unused); });
  } else {
    return Pointer::unsafe_steal_from_new(node);
  }
}

// Holds a node of the class `T`. PyTorch's own pointer to a `T` would be compiled again for each class.
template <class T>
struct NodePointer {
  AnyNode any;

  explicit operator bool() const { return any.get() != nullptr; }
  T* operator->() const { return static_cast<T*>(any.get()); }
};

#include <torchgen_lib/detail/announce.inc>

} // namespace torchgen_lib::autograd
