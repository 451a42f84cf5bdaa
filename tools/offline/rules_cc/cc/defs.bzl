"""Offline stand-in: the rules with which Bazel 7 declares the host's C++ toolchain."""

load(":cc_library.bzl", _cc_library = "cc_library")

cc_library = _cc_library

def cc_toolchain(**kwargs):
    native.cc_toolchain(**kwargs)  # buildifier: disable=native-cc-toolchain

def cc_toolchain_suite(**kwargs):
    native.cc_toolchain_suite(**kwargs)  # buildifier: disable=native-cc-toolchain-suite
