"""The files of a backend, one module for each kind."""
