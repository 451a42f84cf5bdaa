"""Chooses values by the target platform."""

LINUX_X86_64 = Label(":linux_x86_64")
MACOS = Label("@platforms//os:macos")

_SUPPORTED = select({
    Label(":linux_aarch64"): [],
    LINUX_X86_64: [],
    Label(":macos_arm64"): [],
    "//conditions:default": [Label(":needs_linux_x86_64_or_linux_aarch64_or_macos_arm64")],
})

def only_on_supported_platforms(kwargs):
    """Returns the arguments of a macro or a rule, changed so that its targets are incompatible with other platforms."""
    return kwargs | {"target_compatible_with": (kwargs.get("target_compatible_with") or []) + _SUPPORTED}

def by_linker(*, elf, macos):
    """Returns a select() of the options for Linux's linkers, or of those for Apple's."""
    return select({MACOS: macos, "//conditions:default": elf})
