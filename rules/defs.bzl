"""Macros that generate and compile."""

load("//rules/private:aten_library.bzl", _aten_library = "aten_library")

aten_library = _aten_library
