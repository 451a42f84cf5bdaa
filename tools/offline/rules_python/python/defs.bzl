"""Offline stand-in: lets WORKSPACE mode load Bazel's Java tools, whose Python programs nothing here runs."""

def _placeholder(name, **_kwargs):
    native.filegroup(name = name)

py_binary = _placeholder
py_test = _placeholder
