"""Describes how an operator library is compiled and linked, for Ninja, CMake, setuptools and `load` alike."""
