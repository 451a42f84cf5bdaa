"""Generates ATen's sources and headers."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:generator.bzl", "FIND_SELECTIONS", "words", "write_parts", "write_plan")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/buck/private/aten_autograd:sources.bzl", "generate_autograd")
load("//rules/private/aten:plan.bzl", "plan_aten")

def aten_sources(
        *,
        name,
        native_functions = None,
        tags_yaml = None,
        templates = None,
        native_aot_ops = None,
        dispatch_keys = None,
        shards = {},
        ufuncs = ["add"],
        selection = None,
        force_schema_registration = False,
        skip_dispatcher_op_registration = False,
        static_dispatch_backends = [],
        derivatives = None,
        autograd_templates = None,
        autograd_shards = {},
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. `:<name>` is a directory, with the sources in `src` and an include root in each `include/*`."""
    check_common("aten_sources", kwargs)
    plan = plan_aten(
        dispatch_keys = dispatch_keys,
        shards = shards,
        ufuncs = ufuncs,
        static_dispatch_backends = static_dispatch_backends,
    )
    files = generate_aten(
        name = name,
        plan = plan,
        native_functions = native_functions,
        tags_yaml = tags_yaml,
        templates = templates,
        native_aot_ops = native_aot_ops,
        common = kwargs,
        selection = selection,
        force_schema_registration = force_schema_registration,
        skip_dispatcher_op_registration = skip_dispatcher_op_registration,
    )
    headers = {"include/" + each: files.header_sets[each] for each in plan.public_headers}
    sources = {"src/" + source.file: files.sources[source.slice] for source in plan.sources}
    native.filegroup(name = name + "_headers", srcs = headers, **kwargs)
    native.filegroup(name = name, srcs = sources | headers, **kwargs)
    autograd = generate_autograd(
        name = name + "/autograd",
        aten = files,
        derivatives = derivatives,
        templates = autograd_templates,
        shards = autograd_shards,
        common = kwargs,
    )
    sources = {"src/%s.cpp" % each: label for each, label in autograd.sources.items()}
    native.filegroup(name = name + "_autograd", srcs = sources | {"include/" + each: root for each, root in autograd.roots.items()}, **kwargs)

def generate_aten(*, name, plan, native_functions, tags_yaml, templates, native_aot_ops, common, selection, **switches):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_aten`.
      native_functions: As for `aten_sources`.
      tags_yaml: As for `aten_sources`.
      templates: As for `aten_sources`.
      native_aot_ops: As for `aten_sources`.
      common: The common attributes.
      selection: As for `aten_sources`.
      **switches: The attributes that are flags of the plan command.

    Returns:
      A struct of the labels of the `sources` and of the `header_sets`, each by slice, and of the `inputs`, by path.
    """
    private = for_inner_targets(common)
    templates = templates or torch("templates")
    srcs = {
        "native_functions.yaml": native_functions or torch("native_functions"),
        "tags.yaml": tags_yaml or torch("tags_yaml"),
        "templates": templates,
    }
    arguments = "plan "
    if native_aot_ops == None and not native_functions:
        native_aot_ops = [torch("native_aot_ops")]
    if native_aot_ops != None:
        declarations = {"native_aot_ops/" + path: source for path, source in named_files("native_aot_ops", native_aot_ops).items()}
        srcs |= declarations
        arguments += "--native-aot-ops %s " % words(list(declarations))
    arguments += "--native-functions native_functions.yaml --tags tags.yaml --templates templates "
    arguments += words(plan.arguments + ["--" + switch.replace("_", "-") for switch, on in switches.items() if on])
    slices = write_plan(
        name = name + "/plan",
        slices = plan.slices,
        srcs = srcs | ({"selection": selection} if selection else {}),
        prologue = FIND_SELECTIONS if selection else "",
        arguments = arguments + (' "${selections[@]}"' if selection else ""),
        **private
    )

    files = {source.slice: source.file for source in plan.sources} | plan.listings
    sources, header_sets = {}, {}
    shared = private | {"slices": slices, "templates": templates}
    for batch, members in plan.source_batches.items():
        outs = {each: files[each] for each in members}
        sources.update(write_parts(name = "%s/generate/%s" % (name, batch), step = "source", outs = outs, **shared))
    for batch, members in plan.header_batches.items():
        outs = {each: each for each in members}
        header_sets.update(write_parts(name = "%s/generate_headers/%s" % (name, batch), step = "headers", outs = outs, **shared))
    for each, file in plan.listings.items():
        native.export_file(name = name + "/" + file, src = sources[each], out = file, **common)
    return struct(header_sets = header_sets, inputs = srcs, sources = sources)
