"""The files of an operator library, one module for each kind."""
