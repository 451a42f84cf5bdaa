"""Functions that turn the model into C++ text and that several products use.

Throughout, `f` is a `NativeFunction` (one overload of an operator) and `sig` is a C++ `Signature`. A function that
returns `list[str]` returns lines of C++, indented only relative to each other. One that returns `str` returns a piece
of a file with no line break at its end, or "" if there is nothing to write.
"""
