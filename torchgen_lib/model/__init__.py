"""Frozen data that describes operators. No I/O and no C++."""
