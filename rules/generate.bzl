"""Macros that only generate files. This file loads no C++ rules."""

load("//rules/private:aten_sources.bzl", _aten_sources = "aten_sources")

aten_sources = _aten_sources
