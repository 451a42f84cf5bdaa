"""Writes the BUILD files under third_party into a repository."""

# A WORKSPACE file may know these rules by another name.
_OWN_NAME = {'"@rules_torchgen//': '"' + str(Label("//:BUILD.bazel")).removesuffix(":BUILD.bazel")}

def write_build_file(repository_ctx, path, template, substitutions = {}):
    """Writes a BUILD file. `substitutions` has the Starlark value for each piece of the template that is replaced."""
    values = {piece: repr(value) for piece, value in substitutions.items()}
    repository_ctx.template(path, template, _OWN_NAME | values, executable = False)
