"""Offline stand-in: Bazel 7's built-in provider."""

load(":builtins.bzl", "BuiltinCcInfo")

CcInfo = BuiltinCcInfo
