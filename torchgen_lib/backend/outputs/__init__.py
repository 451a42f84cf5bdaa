"""Writes the files of a backend. Each kind of file has one module."""
