"""Declares the rules' repositories in a MODULE.bazel file."""

load("//rules/private/repositories:extension.bzl", _torchgen = "torchgen")

torchgen = _torchgen
