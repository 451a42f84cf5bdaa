"""The error of a build that cannot start or does not finish."""


class BuildError(RuntimeError):
    """A library cannot be built. The message names the cause, such as a missing torch or a failed compile."""
