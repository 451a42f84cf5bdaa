"""Offline stand-in: Bazel 7's built-in symbols, renamed because a file cannot both read and define a global."""

BuiltinCcInfo = CcInfo  # buildifier: disable=native-cc-info
builtin_cc_common = cc_common  # buildifier: disable=native-cc-common
