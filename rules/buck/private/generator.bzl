"""Genrules that run the generator.

A command starts in a directory with its `srcs`, under names that we choose. So no path of Buck2's is pasted into it.
"""

load("//rules/private:shell.bzl", "quote")
load(":settings.bzl", "CELL", "python")

# A prologue that sets `${selections[@]}` to a flag for each file of the `torch_op_selection` at the path `selection`.
FIND_SELECTIONS = "mapfile -d '' selections < <(find -L selection -type f -printf '--selection=%p\\0' | sort -z)\n"

def words(texts):
    """Returns shell words for exactly these texts. Buck2 would take `$(` for a macro, even in quotes."""
    return " ".join([quote(text) for text in texts]).replace("$(", "$''(")

def generator_archive(*, name, srcs, **kwargs):
    """Compiles the generator's bytecode once, into a zip file that Python runs."""
    folder = "rules/private/generator/"
    members = ["__main__.py", folder + "main.py"] + [word for path in srcs for word in [path, path]]
    native.genrule(
        name = name,
        srcs = srcs + [folder + "build_archive.py", folder + "main.py"],
        out = "torchgen_lib.zip",
        cmd = 'env -u PYTHONPATH PYTHONHASHSEED=0 %s -B -s -S %sbuild_archive.py "$OUT" %s' % (python(), folder, words(members)),
        **kwargs
    )

def run_generator(*, name, srcs, arguments, outs, packages = False, prologue = "", **kwargs):
    """Declares one step.

    Args:
      name: The genrule's name.
      srcs: Its inputs, by their paths for the command.
      arguments: The step and its arguments, as shell text.
      outs: The path under `$OUT` of each output, by its name.
      packages: Whether the step imports the interpreter's packages, for PyYAML.
      prologue: Shell text to run first.
      **kwargs: Common attributes.
    """
    native.genrule(
        name = name,
        srcs = srcs | {".generator.zip": CELL + ":generator"},
        outs = {output: [path] for output, path in outs.items()},
        cmd = "%s%s -I -B %s.generator.zip %s" % (prologue, python(), "" if packages else "-S ", arguments),
        **kwargs
    )

def write_plan(*, name, slices, arguments, **kwargs):
    """Reads the YAML. Returns the label of each slice."""
    outs = {each: each + ".json" for each in slices}
    run_generator(name = name, arguments = arguments + ' -d "$OUT"', outs = outs, packages = True, **kwargs)
    return _labels(name, outs)

def write_parts(*, name, step, slices, outs, templates = None, **kwargs):
    """Writes the sources or the header sets of some slices.

    Args:
      name: The genrule's name.
      step: "source" or "headers".
      slices: From `write_plan`.
      outs: The name of the file or directory, by slice.
      templates: The directory of ATen's templates.
      **kwargs: Common attributes.

    Returns:
      The label of each output, by slice.
    """
    srcs = {each + ".json": slices[each] for each in outs}
    arguments = [step, words(srcs), "-o", _in_output(outs.values())]
    if templates:
        srcs["templates"] = templates
        arguments.append("--templates templates")
    run_generator(name = name, srcs = srcs, arguments = " ".join(arguments), outs = outs, **kwargs)
    return _labels(name, outs)

def write_backend(*, name, step, files, arguments, **kwargs):
    """Writes all of a backend's files. Returns the label of each."""
    outs = {file: file for file in files}
    run_generator(name = name, arguments = "%s --outs %s -- %s" % (step, _in_output(files), arguments), outs = outs, packages = True, **kwargs)
    return _labels(name, outs)

def _in_output(paths):
    return " ".join(['"$OUT"/' + words([path]) for path in paths])

def _labels(name, outs):
    return {output: ":%s[%s]" % (name, output) for output in outs}
