"""Offline stand-in: lets the `platforms` module declare its licence."""

def license(name, **_kwargs):
    # Without the empty list, the target would be its own licence.
    native.filegroup(name = name, applicable_licenses = [])
