"""Generates ExecuTorch kernel libraries: declarations, unboxing wrappers and registration."""
