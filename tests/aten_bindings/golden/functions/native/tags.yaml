- tag: generated
  desc: Derived by `autogen`.
- tag: inplace
  desc: Writes `self`.
- tag: inplace_view
  desc: Turns `self` into a view of itself.
- tag: out
  desc: Writes its out= arguments.
- tag: view_copy
  desc: Returns a copy of a view.
