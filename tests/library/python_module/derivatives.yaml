- name: smooth
  x: 2 * grad
- name: per_device
  dispatch:
    Default:
      x: 2 * grad
    AutogradCPU:
      x: 2 * grad
