"""Says which versions of torch can load a build."""

from __future__ import annotations


def torch_requirement(version: str, stable_abi: str | None) -> str:
    """Returns the requirement of a wheel that is built against a version such as `2.13.0`.

    The generated module checks the same when it is imported.
    """
    if stable_abi:
        return f"torch>={stable_abi}"
    major, minor, _ = version.split(".")
    return f"torch=={major}.{minor}.*"
