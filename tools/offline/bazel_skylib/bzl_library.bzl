"""Offline stand-in: lets WORKSPACE mode load the Java toolchains that Bazel registers."""

def bzl_library(name, srcs = [], **_kwargs):
    native.filegroup(name = name, srcs = srcs)
