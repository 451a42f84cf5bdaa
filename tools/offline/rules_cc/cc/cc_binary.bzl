"""Offline stand-in: Bazel 7's built-in rule."""

def cc_binary(**kwargs):
    native.cc_binary(**kwargs)  # buildifier: disable=native-cc-binary
