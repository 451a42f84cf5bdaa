"""The immutable data that describes operators. Nothing here reads a file or writes C++."""
