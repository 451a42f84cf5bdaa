backend: PrivateUse1
cpp_namespace: toy
class_name: Kernels
device_guard: True
extra_headers: runtime.h

supported:
  # Also serves mix_ and mix.out, which copy its result.
  - mix
  # A factory takes the device to guard from its options.
  - ramp
  # Its out= form copies a list.
  - halve_all
  # ATen decomposes this one, and still does where a gradient is needed.
  - smooth

symint:
  - ramp

# One kernel gives all three forms.
structured:
  - twist.out

# The backend differentiates this one itself.
autograd:
  - gate
