"""Writes the files of an ExecuTorch kernel library. Each kind of file has one module."""
