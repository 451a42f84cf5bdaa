"""Reads the attributes of a library on the stable ABI. Buck2's macros load this file too, so it uses nothing of Bazel's."""

load("//rules/private:checks.bzl", "is_plain_list", "is_word")

def check_stable_abi(version):
    """Fails unless the version has the right form. The generator knows which versions there are."""
    numbers = version.split(".") if type(version) == type("") else []
    if len(numbers) != 2 or not numbers[0].isdigit() or not numbers[1].isdigit():
        fail("`stable_abi` is %r, but it must be a minor version of torch in a string, such as \"2.11\"" % (version,))

def stable_defines(attrs, *, on_cuda):
    """Lists the macros that limit the kernels to the stable ABI.

    Args:
      attrs: The macro's attributes.
      on_cuda: Whether they are for the CUDA library.

    Returns:
      The macros to define. There are none without `stable_abi`.
    """
    if attrs.stable_abi == None:
        return []
    major, minor = [int(number) for number in attrs.stable_abi.split(".")]
    defines = ["TORCH_TARGET_VERSION=0x" + _byte(major) + _byte(minor) + "000000000000"]
    if on_cuda:
        defines.append("USE_CUDA")
    return defines

def _byte(number):
    return "%x%x" % (number // 16, number % 16)

def plan_glue(attrs, module, *, own_torch):
    """Checks `glue_torches`, and names a glue library for each torch.

    A macro cannot know a torch's version, so the names do not hold it. The module reads it from the files.

    Args:
      attrs: The macro's attributes.
      module: The `module` of the library's plan.
      own_torch: The package of the torch of the build, as `glue_torches` spells it.

    Returns:
      For each glue library, a struct of its file name `library`, the package `torch`, and `is_for_own_torch`.
    """
    if attrs.stable_abi == None:
        if attrs.glue_torches != None or attrs.glue_srcs != []:
            fail("`glue_torches` and `glue_srcs` need `stable_abi`")
        return []
    torches = [own_torch] if attrs.glue_torches == None else attrs.glue_torches
    if not is_plain_list(torches):
        fail("`glue_torches` names the outputs, so it must be a plain list, not %r" % (torches,))

    glues = {}
    for torch in torches:
        if type(torch) != type("") or "//" not in torch or ":" in torch:
            fail("`glue_torches` has %r, which is not a package such as \"@torch_2_14//\"" % (torch,))
        suffix = "" if torch == own_torch else "_" + _as_word(torch)
        library = "lib%s_glue%s.so" % (module.name, suffix)
        if library in glues:
            fail("`glue_torches` has two packages that would both give %s" % library)
        glues[library] = struct(is_for_own_torch = torch == own_torch, library = library, torch = torch)
    return glues.values()

def _as_word(package):
    """Returns a package's name for a file name: `@torch_2_14//` gives `torch_2_14`."""
    spaced = "".join([character if is_word(character) else " " for character in package.elems()])
    return "_".join([word for word in spaced.split(" ") if word])
