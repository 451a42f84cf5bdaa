"""Lists operators for a selective build."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:generator.bzl", "words")
load("//rules/private/selection:attributes.bzl", "TORCH_OP_SELECTION")
load("//rules/private/selection:format.bzl", "selection_of")

def torch_op_selection(*, name, **kwargs):
    """Lists operators for a selective build. The target is a directory, and the selection is the union of its files."""
    _selection(read_attributes(TORCH_OP_SELECTION, name, kwargs))

def _selection(attrs):
    native.genrule(
        name = attrs.name + "/ops",
        out = "ops.json",
        cmd = 'echo %s > "$OUT"' % words([json.encode(selection_of(attrs))]),
        **attrs.private
    )
    files = {"ops.json": ":%s/ops" % attrs.name}
    for path, source in named_files("srcs", attrs.srcs).items():
        files["srcs/" + path] = source
    for index, dep in enumerate(attrs.deps):
        files["deps/%d" % index] = dep
    native.filegroup(name = attrs.name, srcs = files, **attrs.common)
