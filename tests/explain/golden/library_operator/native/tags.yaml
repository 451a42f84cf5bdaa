- tag: generated
  desc: Derived by `autogen`.
- tag: inplace
  desc: Writes `self`.
- tag: out
  desc: Writes its out= arguments.
