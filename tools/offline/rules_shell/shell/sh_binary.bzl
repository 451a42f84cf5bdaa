"""Offline stand-in: lets Bazel 9 load its own packages, whose shell programs nothing here runs."""

def sh_binary(name, srcs = [], **_kwargs):
    native.filegroup(name = name, srcs = srcs)
