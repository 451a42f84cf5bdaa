"""The files of an ExecuTorch kernel library, one module for each kind."""
