# Saved values of every kind.
- func: weigh(Tensor x, Tensor? gain, float factor, Scalar shift, int[] terms, str[] signs, SymInt copies, bool[] keep, (int, float) pair, ScalarType? dtype=None) -> Tensor
  dispatch: {CompositeExplicitAutograd: weigh}
- func: total(Tensor x) -> Tensor
  dispatch: {CompositeExplicitAutograd: total}
- func: jitter(Tensor x, Generator? generator) -> Tensor
  dispatch: {CompositeExplicitAutograd: jitter}
  tags: nondeterministic_seeded

# Containers.
- func: blend(Tensor x, Tensor[]? factors, Dict(str, Tensor) offsets) -> Tensor
  dispatch: {CompositeExplicitAutograd: blend}
- func: regroup(Tensor x, Tensor[][] groups) -> (Dict(str, Tensor), int, Tensor, Tensor)
  dispatch: {CPU: regroup}
- func: multiply_all(Tensor[]? factors) -> Tensor
  dispatch: {CompositeExplicitAutograd: multiply_all}

# Conditions, and two outputs.
- func: waves(Tensor x, bool learn, int mode) -> (Tensor sine, Tensor cosine)
  dispatch: {CompositeExplicitAutograd: waves}

# Names that formulas use too.
- func: scale_backward(Tensor grad, Tensor result, Tensor name, Tensor name_t, float new) -> Tensor
  dispatch: {CompositeExplicitAutograd: scale_backward}

# Writes.
- func: raise_to(Tensor x, Tensor(a!) target, bool learn) -> ()
  dispatch: {CompositeExplicitAutograd: raise_to}
- func: attend(Tensor q, Tensor(a!)? out=None) -> (Tensor(a!), Tensor)
  dispatch: {CPU: attend}
- func: step(Tensor x, Tensor(a!)[]? states, Tensor(b!)? moment, *, Tensor(c!) count) -> (Tensor, Tensor(c!))
  dispatch: {CPU: step}

# Views.
- func: reverse_gradient(Tensor(a) x, int start) -> Tensor(a)
  dispatch: {CPU: tail}
- func: frozen_tail(Tensor(a) x, int start) -> Tensor(a)
  dispatch: {CPU: tail}
- func: pieces(int count, Tensor(a -> *) x) -> Tensor(a)[]
  dispatch: {CPU: pieces}

# Operators that differentiate themselves.
- func: own_inside(Tensor x) -> Tensor
- func: own_on_key(Tensor x) -> Tensor
  dispatch:
    CPU: total
    Autograd: ::own::sum_with_gradient_of_seven
