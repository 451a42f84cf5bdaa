"""Chooses values by the target platform."""

load("//rules/buck/private:settings.bzl", "CELL")

_UNSUPPORTED = [CELL + "rules/buck/private/platforms:needs_linux_x86_64_or_linux_aarch64_or_macos_arm64"]

def only_on_supported_platforms(kwargs):
    """Returns the arguments of a macro or a rule, changed so that its targets are incompatible with other platforms."""
    supported = select({
        "DEFAULT": _UNSUPPORTED,
        "prelude//os:linux": select({"DEFAULT": _UNSUPPORTED, "prelude//cpu:arm64": [], "prelude//cpu:x86_64": []}),
        "prelude//os:macos": select({"DEFAULT": _UNSUPPORTED, "prelude//cpu:arm64": []}),
    })
    return kwargs | {"target_compatible_with": (kwargs.get("target_compatible_with") or []) + supported}

def by_linker(*, elf, macos):
    """Returns a select() of the options for Linux's linkers, or of those for Apple's."""
    return select({"DEFAULT": elf, "prelude//os:macos": macos})
