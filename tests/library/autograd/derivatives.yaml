- name: weigh
  x: own::weighed(grad, gain, factor, shift, terms, signs, copies, keep, pair, dtype)
  gain: non_differentiable

- name: total
  x: grad.expand(x.sizes())

- name: jitter
  x: "grad * (generator.has_value() ? 3 : 2)"

- name: blend
  x: grad * own::product(grad, factors)
  factors: own::factor_gradients(grad * x, factors)
  result: x_t * own::product(x_p, factors_p) + x_p * own::product_tangent(x_p, factors_p, factors_t)

- name: multiply_all
  factors: own::factor_gradients(grad, factors)
  result: own::product_tangent(result, factors_p, factors_t)

- name: waves
  x: grad_sine * x.cos() - grad_cosine * sine
  sine, cosine: '{x_t * cosine, -x_t * sine}'
  output_differentiability: [learn, "own::is_odd(mode) && x.dim() == 1"]

- name: scale_backward
  grad: grad * result * name * new_
  result: grad_ * grad * name * new_
  name_: grads[0] * grad * result * new_
  name_t: grad_result * at::ones_like(result_)
  result_: (grad_t * result * name + grad * result_t * name + grad * result * name_t_) * new_ + name_t_t

- name: raise_to
  x: grad * target_out
  target: at::zeros_like(grad)
  output_differentiability: [learn]

- name: attend
  q: grad_result0 * result0 + grad_result1 * 3
  out: at::zeros_like(grad_result0)
  result0, result1: '{q_t * result0, q_t * 3}'

- name: reverse_gradient
  x: -at::slice_backward_symint(grad, x.sym_sizes(), 0, start, x.sym_size(0), 1)

- name: frozen_tail
  output_differentiability: [False]
