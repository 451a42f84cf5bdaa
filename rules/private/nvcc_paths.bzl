"""Runs nvcc, which pastes paths unquoted into shell commands of its own, so that any path stays text."""

load(":shell.bzl", "quote")

def _is_plain(path):
    return all([each.isalnum() or each in "/._-+~@=" for each in path.elems()])

def _path_options(actions, folders, src, output):
    args = actions.args()
    args.add_all(folders["quote"], before_each = "-Xcompiler", format_each = "-iquote,%s")
    args.add_all(folders["user"], before_each = "-I")
    args.add_all(folders["system"], before_each = "-isystem")

    # Otherwise nvcc writes a random seed and the names of its temporary files into the object.
    return args.add_all(["--objdir-as-tempdir", "--frandom-seed=" + output, "-c", src, "-o", output])

def run_nvcc(actions, *, nvcc, options, context, src, output, **kwargs):
    """Declares a compile. If a path is not plain, nvcc sees other names for the files.

    Args:
      actions: The rule's `ctx.actions`.
      nvcc: The program.
      options: An `Args` with all but the paths.
      context: The compilation context, for its directories.
      src: The source file.
      output: The object file.
      **kwargs: Further arguments of `actions.run`.
    """
    folders = {
        "quote": context.quote_includes.to_list(),
        "system": context.system_includes.to_list() + context.external_includes.to_list(),
        "user": context.includes.to_list(),
    }
    if all([_is_plain(path) for paths in folders.values() + [[src.path, output.path]] for path in paths]):
        paths = _path_options(actions, folders, src.path, output.path)
        actions.run(executable = nvcc, arguments = [options, paths], outputs = [output], **kwargs)
        return

    # The name is fixed, since it ends up in the object. The source is copied, since nvcc would resolve a link.
    scratch = "bazel-out/nvcc%d" % hash(output.path)
    folders["quote"] = [src.dirname or "."] + folders["quote"]
    links = {kind: ["%s/%s%d" % (scratch, kind, index) for index in range(len(each))] for kind, each in folders.items()}
    lines = ["set -e", "trap 'rm -rf %s' EXIT" % scratch, "mkdir -p " + scratch]
    lines += ['ln -sfn "$PWD"/%s %s' % (quote(path), link) for kind in folders for path, link in zip(folders[kind], links[kind])]
    lines += ["cp -f %s %s/source.cu" % (quote("./" + src.path), scratch), '%s "$@"' % quote(nvcc.path)]
    lines.append("mv %s/object.o %s" % (scratch, quote(output.path)))
    paths = _path_options(actions, links, scratch + "/source.cu", scratch + "/object.o")
    actions.run_shell(command = "\n".join(lines), arguments = [options, paths], tools = [nvcc], outputs = [output], **kwargs)
