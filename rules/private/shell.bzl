"""Quotes text for shell commands. Buck2's macros load this file too, so it uses nothing of Bazel's."""

def quote(text):
    """Returns `text` as one shell word."""
    return "'" + text.replace("'", "'\\''") + "'"

def make_variable(words):
    """Returns the value of a Make variable that a genrule's shell reads as exactly `words`."""
    return " ".join([quote(word) for word in words]).replace("$", "$$")
