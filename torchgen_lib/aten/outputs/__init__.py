"""ATen's files, one module for each kind.

Every module here has a function `plan(index)` that yields the tasks of its files, and `aten/plan.py` calls them all.
To add a file, add a module.

A module may name in `PARTS` the values of `--generate` that its files belong to, so that other runs skip it. The
default is the headers and the sources.
"""
