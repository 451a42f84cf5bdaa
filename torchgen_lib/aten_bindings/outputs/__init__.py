"""One module for each kind of file of the Python bindings."""
