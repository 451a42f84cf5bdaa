"""Offline stand-in: Bazel 7's built-in provider, renamed because a file cannot both read and define a global."""

BuiltinPyInfo = PyInfo
