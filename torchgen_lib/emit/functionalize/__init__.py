"""The kernels on the Functionalize key, which turn a program with mutations and views into one with neither.

Under functionalization each tensor is a wrapper around its current value. A mutation computes a new value and puts it
in the wrapper (`mutation.py`). A view is recorded (`view.py`, `view_meta.py`), so that a write to one tensor can be
replayed on its aliases. The C++ helpers that the kernels call are in `detail/functionalize.inc`.
"""
