"""Offline stand-in: Bazel 7's built-in module."""

load(":builtins.bzl", "builtin_cc_common")

cc_common = builtin_cc_common
