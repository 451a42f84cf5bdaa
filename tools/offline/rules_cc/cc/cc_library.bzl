"""Offline stand-in: Bazel 7's built-in rule."""

def cc_library(**kwargs):
    native.cc_library(**kwargs)  # buildifier: disable=native-cc-library
