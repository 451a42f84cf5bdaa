# buildifier: disable=bzl-visibility
load("//rules/buck/private:generator.bzl", "generator_archive")

# Public only because the macros' targets, in any package, depend on it.
generator_archive(
    name = "generator",
    srcs = glob([
        "templates/**",
        "torchgen_lib/**/*.py",
    ]),
    visibility = ["PUBLIC"],
)

_INCLUDE = "templates/include/"

cxx_library(
    name = "support_headers",
    exported_headers = {path.removeprefix(_INCLUDE): path for path in glob([_INCLUDE + "**"])},
    header_namespace = "",
    visibility = ["PUBLIC"],
)
