"""Turns lists of GPU architectures into options of nvcc. Buck2's macros load this file too, so it uses nothing of Bazel's."""

_ARCHITECTURE_OPTIONS = ["-arch", "-code", "-gencode", "--generate-code", "--gpu-architecture", "--gpu-code"]

def names_an_architecture(nvcc_opts):
    """Returns whether the options choose the architectures themselves."""
    return any([option.partition("=")[0] in _ARCHITECTURE_OPTIONS for option in nvcc_opts])

def gencode_options(setting, text):
    """Reads a list in the syntax of rules_cuda, or in that of TORCH_CUDA_ARCH_LIST.

    Args:
      setting: The setting's name, for the message about a wrong value.
      text: Its value, such as `sm_80;compute_90:sm_90,compute_90` or `8.0;9.0+PTX`.

    Returns:
      A `-gencode` option for each kind of code.
    """
    options = {}
    for entry in text.replace(";", " ").replace(", ", ",").split(" "):
        if not entry:
            continue
        virtual, _, codes = _in_nvccs_names(entry).rpartition(":")
        for code in codes.split(","):
            source = virtual or "compute_" + code.partition("_")[2]
            if not _is_architecture(code, ["sm", "compute"]) or not _is_architecture(source, ["compute"]):
                fail("%s has %r, which is not an architecture such as sm_90, compute_90:sm_90,compute_90 or 9.0+PTX" % (setting, entry))
            options["-gencode=arch=%s,code=%s" % (source, code)] = None
    return list(options)

def _in_nvccs_names(entry):
    """Turns `9.0` into `sm_90`, and `9.0+PTX` into `sm_90,compute_90`. Any other entry stays as it is."""
    major, dot, minor = entry.removesuffix("+PTX").partition(".")
    if not dot:
        return entry
    if entry.endswith("+PTX"):
        return "sm_{0},compute_{0}".format(major + minor)
    return "sm_" + major + minor

def _is_architecture(name, kinds):
    """Returns whether the name is like `sm_90`, `sm_90a` or `compute_100f`, and starts with one of `kinds`."""
    kind, _, version = name.partition("_")
    number = version.removesuffix("a").removesuffix("f")
    return kind in kinds and number.isdigit() and len(number) >= 2
