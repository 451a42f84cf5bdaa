- tag: generated
  desc: Derived by `autogen`.
- tag: inplace
  desc: Writes `self`.
- tag: nondeterministic_seeded
  desc: Draws random numbers.
- tag: out
  desc: Writes its out= arguments.
- tag: pointwise
  desc: Works on each element alone.
- tag: pt2_compliant_tag
  desc: Works under torch.compile.
