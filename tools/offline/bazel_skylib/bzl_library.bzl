"""Offline stand-in: gathers the files, as the real rule does."""

def bzl_library(name, srcs = [], deps = [], visibility = None, **_kwargs):
    native.filegroup(name = name, srcs = srcs + deps, visibility = visibility)
