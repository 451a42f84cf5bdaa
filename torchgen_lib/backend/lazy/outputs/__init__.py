"""Writes the files that only a lazy backend has. Each kind of file has one module."""
