"""Offline stand-in: Bazel 7's built-in provider."""

load(":builtins.bzl", "BuiltinPyInfo")

PyInfo = BuiltinPyInfo
