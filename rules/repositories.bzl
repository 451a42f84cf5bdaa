"""Declares the rules' repositories in a WORKSPACE file."""

load("//rules/private/repositories:all.bzl", _torchgen_repositories = "torchgen_repositories")

torchgen_repositories = _torchgen_repositories
