# More kernels, in the dialect of native_functions.yaml.

- func: tally
  device_check: NoCheck
  dispatch:
    PrivateUse1: toy::tally

- func: mirror.out
  structured: True
  dispatch:
    PrivateUse1: toy::mirror_out

# Uses ATen's own kernel.
- func: shade.out
  structured: True
  dispatch:
    PrivateUse1: shade_out
