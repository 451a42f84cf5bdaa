"""Chooses the flags that every compile with nvcc gets."""

load("//rules/private:checks.bzl", "is_plain_list")
load("//rules/private:cuda_architectures.bzl", "gencode_options", "names_an_architecture")
load("//rules/private:flags.bzl", "NVCC_OPTS")
load(":settings.bzl", "cuda_archs", "torch")

def nvcc_flags(options):
    """Returns our flags for nvcc, followed by `options`."""
    return NVCC_OPTS + _architectures(options) + options

def _architectures(options):
    # A macro cannot look into a select().
    if is_plain_list(options) and names_an_architecture(options):
        return []
    chosen = gencode_options("`cuda_archs` in .buckconfig", cuda_archs())
    return chosen or ["--options-file", "$(location %s)" % torch("cuda_architectures")]
