"""Offline stand-in: Bazel 7's built-in library rule, and placeholders for the programs among Bazel's Java tools."""

def py_library(**kwargs):
    native.py_library(**kwargs)  # buildifier: disable=native-py

def _placeholder(name, **_kwargs):
    native.filegroup(name = name)

py_binary = _placeholder
py_test = _placeholder
