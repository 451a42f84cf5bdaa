"""Runs nvcc safely on any path. nvcc pastes paths unquoted into shell commands of its own."""

load(":checks.bzl", "has_only")
load(":shell.bzl", "quote")

_HARMLESS_IN_A_SHELL = "/._-+~@="

def run_nvcc(actions, *, nvcc, options, context, src, output, **kwargs):
    """Declares a compile. If a path has a character that a shell would read, nvcc sees the files under other names.

    Args:
      actions: The rule's `ctx.actions`.
      nvcc: The program.
      options: An `Args` with every option that is not a path.
      context: The compilation context, which has the include directories.
      src: The source file.
      output: The object file.
      **kwargs: Further arguments of `actions.run`.
    """
    folders = {
        "quote": context.quote_includes.to_list(),
        "system": context.system_includes.to_list() + context.external_includes.to_list(),
        "user": context.includes.to_list(),
    }
    paths = folders["quote"] + folders["system"] + folders["user"] + [src.path, output.path]
    if all([has_only(path, _HARMLESS_IN_A_SHELL) for path in paths]):
        path_options = _path_options(actions, folders, src.path, output.path)
        actions.run(executable = nvcc, arguments = [options, path_options], outputs = [output], **kwargs)
    else:
        _run_under_other_names(actions, nvcc, options, folders, src, output, kwargs)

def _run_under_other_names(actions, nvcc, options, folders, src, output, action_arguments):
    """Runs nvcc on a scratch folder that has a copy of the source, and a link to each include directory."""

    # The folder's name ends up in the object, so it must be the same in every build.
    scratch = "bazel-out/nvcc%d" % hash(output.path)
    lines = ["set -e", "trap 'rm -rf %s' EXIT" % scratch, "mkdir -p " + scratch]

    # The copy of the source must still find the headers that are beside the original.
    folders = folders | {"quote": [src.dirname or "."] + folders["quote"]}
    links = {kind: [] for kind in folders}
    for kind, paths in folders.items():
        for index, path in enumerate(paths):
            link = "%s/%s%d" % (scratch, kind, index)
            links[kind].append(link)
            lines.append('ln -sfn "$PWD"/%s %s' % (quote(path), link))

    # The source is copied, since nvcc would resolve a link to it.
    lines.append("cp -f %s %s/source.cu" % (quote("./" + src.path), scratch))
    lines.append('%s "$@"' % quote(nvcc.path))
    lines.append("mv %s/object.o %s" % (scratch, quote(output.path)))
    actions.run_shell(
        command = "\n".join(lines),
        arguments = [options, _path_options(actions, links, scratch + "/source.cu", scratch + "/object.o")],
        tools = [nvcc],
        outputs = [output],
        **action_arguments
    )

def _path_options(actions, folders, src, output):
    """Returns an `Args` with every option of nvcc that holds a path."""
    args = actions.args()
    args.add_all(folders["quote"], before_each = "-Xcompiler", format_each = "-iquote,%s")
    args.add_all(folders["user"], before_each = "-I")
    args.add_all(folders["system"], before_each = "-isystem")

    # Without these, nvcc writes a random seed and the names of its temporary files into the object.
    args.add_all(["--objdir-as-tempdir", "--frandom-seed=" + output])
    args.add_all(["-c", src, "-o", output])
    return args
