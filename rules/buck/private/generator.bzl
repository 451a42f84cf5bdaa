"""Declares the genrules that run the generator.

A command starts in a directory that has its `srcs`, under names that we choose. So no path of Buck2's is pasted into it.
"""

load("//rules/private:shell.bzl", "quote")
load(":settings.bzl", "CELL", "python")

# This shell code puts a flag for each file in the directory `selection` into the array `selections`.
_FIND_SELECTIONS = "mapfile -d '' selections < <(find -L selection -type f -printf '--selection=%p\\0' | sort -z)\n"

def words(texts):
    """Returns shell words for exactly these texts. Buck2 would take `$(` for a macro, even in quotes."""
    return " ".join([quote(text) for text in texts]).replace("$(", "$''(")

def generator_archive(*, name, srcs, **kwargs):
    """Compiles the generator's bytecode once, into a zip file that Python runs.

    Args:
      name: The genrule's name.
      srcs: The generator's modules and templates.
      **kwargs: Common attributes.
    """
    folder = "rules/private/generator/"

    # Each member is a name in the archive, followed by the path of its file.
    members = ["__main__.py", folder + "main.py"]
    for path in srcs:
        members += [path, path]
    native.genrule(
        name = name,
        srcs = srcs + [folder + "build_archive.py", folder + "main.py"],
        out = "torchgen_lib.zip",
        cmd = 'env -u PYTHONPATH PYTHONHASHSEED=0 %s -B -s -S %sbuild_archive.py "$OUT" %s' % (python(), folder, words(members)),
        **kwargs
    )

def run_generator(*, name, srcs, arguments, outs, packages = False, selection = None, **kwargs):
    """Declares one step of the generator.

    Args:
      name: The genrule's name.
      srcs: Its inputs, by the paths that the command uses for them.
      arguments: The step and its arguments, as shell text.
      outs: The path under `$OUT` of each output, by the output's name.
      packages: Whether the step imports the interpreter's third-party packages, as a step that reads YAML does.
      selection: A `torch_op_selection`. `arguments` can then use its `_selection_flags`.
      **kwargs: Common attributes.
    """
    options = "-I -B" if packages else "-I -B -S"
    command = "%s %s .generator.zip %s" % (python(), options, arguments)
    if selection:
        srcs = srcs | {"selection": selection}
        command = _FIND_SELECTIONS + command
    native.genrule(
        name = name,
        srcs = srcs | {".generator.zip": CELL + ":generator"},
        outs = {output: [path] for output, path in outs.items()},
        cmd = command,
        **kwargs
    )

def output_label(name, output):
    """Returns the label of one output of the genrule `name`."""
    return ":%s[%s]" % (name, output)

def write_directory(*, name, arguments, outs, selection = None, **kwargs):
    """Runs a step that reads YAML and writes its files into one directory. Returns the label of each of `outs`."""
    arguments += ' -d "$OUT"' + _selection_flags(selection)
    run_generator(name = name, arguments = arguments, outs = outs, packages = True, selection = selection, **kwargs)
    return _output_labels(name, outs)

def write_plan(*, name, slices, arguments, selection = None, **kwargs):
    """Runs a plan step, which reads the YAML and writes slices.

    Args:
      name: The genrule's name.
      slices: The names of the slices.
      arguments: The step and its arguments, as shell text.
      selection: A `torch_op_selection`, or None for every operator.
      **kwargs: The other arguments of `run_generator`.

    Returns:
      The label of each slice, by its name.
    """
    outs = {slice: slice + ".json" for slice in slices}
    arguments += _selection_flags(selection) + ' -d "$OUT"'
    run_generator(name = name, arguments = arguments, outs = outs, packages = True, selection = selection, **kwargs)
    return _output_labels(name, outs)

def write_from_slices(*, name, step, slices, outs, templates = None, **kwargs):
    """Writes the sources or the header sets of some slices.

    Args:
      name: The genrule's name.
      step: "source" or "headers".
      slices: The result of `write_plan`.
      outs: The name of the file or directory to write, by slice.
      templates: For ATen, the directory of its templates.
      **kwargs: Common attributes.

    Returns:
      The label of each output, by slice.
    """
    srcs = {slice + ".json": slices[slice] for slice in outs}
    arguments = [step, words(srcs), "-o", _output_paths(outs.values())]
    if templates:
        srcs["templates"] = templates
        arguments.append("--templates templates")
    run_generator(name = name, srcs = srcs, arguments = " ".join(arguments), outs = outs, **kwargs)
    return _output_labels(name, outs)

def write_backend(*, name, step, files, arguments, **kwargs):
    """Writes all of a backend's files.

    Args:
      name: The genrule's name.
      step: The generator's step.
      files: The names of the files.
      arguments: The step's flags, as shell text.
      **kwargs: The other arguments of `run_generator`.

    Returns:
      The label of each file, by its name.
    """
    outs = {file: file for file in files}
    arguments = "%s --outs %s -- %s" % (step, _output_paths(files), arguments)
    run_generator(name = name, arguments = arguments, outs = outs, packages = True, **kwargs)
    return _output_labels(name, outs)

def output_directory(name, attrs, paths, files):
    """Declares `:NAME` as a directory of generated files, laid out like Bazel's directory `NAME`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      paths: The plan's path of each file, by the file's name.
      files: The label of each file, by its name.
    """
    srcs = {path.removeprefix(name + "/"): files[file] for file, path in paths.items()}
    native.filegroup(name = name, srcs = srcs, **attrs.common)

def _selection_flags(selection):
    """Returns the shell text that passes a selection's files to a step, with a space in front."""
    return ' "${selections[@]}"' if selection else ""

def _output_paths(paths):
    return " ".join(['"$OUT"/' + words([path]) for path in paths])

def _output_labels(name, outs):
    return {output: output_label(name, output) for output in outs}
