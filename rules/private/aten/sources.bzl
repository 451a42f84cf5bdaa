"""Generates ATen's sources and headers."""

load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:generation.bzl", "files_flag", "header_sets", "plan_genrule", "source_genrule", "templates_directory")
load("//rules/private/aten_autograd:sources.bzl", "generate_autograd", "on_request")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":plan.bzl", "plan_aten")

_WHEEL_AOT_OPS = Label("//third_party/torch:native_aot_ops")
_WHEEL_OPERATORS = Label("//third_party/torch:native_functions")
_WHEEL_TAGS = Label("//third_party/torch:tags_yaml")
_WHEEL_TEMPLATES = Label("//third_party/torch:templates")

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
    """Generates ATen's sources and headers, without compiling them.

    `:<name>` is every source and the public headers, `:<name>_headers` the public headers as include roots, and
    `:<name>/src/<file>` one source. `:<name>/Declarations.yaml` and `:<name>_autograd`, the autograd
    sources and headers, are built only on request.

    Args:
      name: The target's name, and the directory of the outputs.
      native_functions: `native_functions.yaml`. By default the torch wheel's.
      tags_yaml: `tags.yaml`. By default the torch wheel's.
      templates: One target with the files of ATen's `templates` directory. By default the torch wheel's.
      native_aot_ops: The `aot.py` files of `torch/_native/ops`. With the wheel's `native_functions`, by default the wheel's.
      dispatch_keys: The keys to generate. By default all but those of MPS, MTIA and XPU.
      shards: Shard counts by dispatch key or family, where they differ from the defaults.
      ufuncs: The operators that have a `ufunc_inner_loop`.
      selection: A `torch_op_selection` of the operators to register. By default all.
      force_schema_registration: Whether to register the schemas of unselected operators too.
      skip_dispatcher_op_registration: Whether to leave out the registration of kernels with the dispatcher.
      static_dispatch_backends: Dispatch keys whose kernels the entry points call directly, without the dispatcher.
      derivatives: `derivatives.yaml`. By default the torch wheel's.
      autograd_templates: One target with the files of autograd's `templates` directory. By default the torch wheel's.
      autograd_shards: Shard counts by family of autograd sources, where they differ from the defaults.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("aten_sources", kwargs)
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
    native.filegroup(name = name + "_headers", srcs = [files.header_sets[each] for each in plan.public_headers], **kwargs)
    native.filegroup(name = name, srcs = files.sources.values() + [name + "_headers"], **kwargs)
    autograd = generate_autograd(
        name = name + "/autograd",
        aten = files,
        derivatives = derivatives,
        templates = autograd_templates,
        shards = autograd_shards,
        common = kwargs,
    )
    native.filegroup(name = name + "_autograd", srcs = autograd.sources.values() + autograd.headers.values(), **on_request(kwargs))

def generate_aten(*, name, plan, native_functions, tags_yaml, templates, native_aot_ops, common, **selection):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_aten`.
      native_functions: As for `aten_sources`.
      tags_yaml: As for `aten_sources`.
      templates: As for `aten_sources`.
      native_aot_ops: As for `aten_sources`.
      common: The common attributes. Only the named files get its `visibility`.
      **selection: The attributes of `selection_flags`.

    Returns:
      A struct of the labels of the `sources` and of the `header_sets`, each by slice; of the YAML `inputs`, by
      flag; and of the `templates`.
    """
    private = for_inner_targets(common)

    # Under names of our own, the inputs may be a select(), and their labels stay out of the commands.
    inputs = {"--native-functions": name + "/native_functions", "--tags": name + "/tags_yaml"}
    native.alias(name = inputs["--native-functions"], actual = native_functions or _WHEEL_OPERATORS, **private)
    native.alias(name = inputs["--tags"], actual = tags_yaml or _WHEEL_TAGS, **private)
    directory = name + "/templates"
    templates_directory(name = directory, src = templates or _WHEEL_TEMPLATES, **private)
    selection_flags(name = name + "/selection", **(selection | private))
    if native_aot_ops == None and not native_functions:
        native_aot_ops = [_WHEEL_AOT_OPS]
    files_flag(
        name = name + "/native_aot_ops",
        flag = "" if native_aot_ops == None else "--native-aot-ops",
        srcs = native_aot_ops,
        variable = "AOT_OPS",
        **private
    )

    slices = {each: "{}/slices/{}.json".format(name, each) for each in plan.slices}
    plan_genrule(
        name = name + "/plan",
        inputs = inputs,
        step = "plan $(AOT_OPS) --templates $(TEMPLATES) $(SELECTION)",
        variables = [directory, name + "/native_aot_ops", name + "/selection"],
        arguments = plan.arguments,
        slices = slices.values(),
        **private
    )

    sources = {source.slice: "{}/src/{}".format(name, source.file) for source in plan.sources}
    listings = {each: "{}/{}".format(name, file) for each, file in plan.listings.items()}
    for batch, members in plan.source_batches.items():
        outs = {slices[each]: sources.get(each) or listings[each] for each in members}
        source_genrule(name = "{}/generate/{}".format(name, batch), outs = outs, templates = directory, **common)
    roots = {each: "{}/include/{}".format(name, each) for members in plan.header_batches.values() for each in members}
    for batch, members in plan.header_batches.items():
        outs = {slices[each]: roots[each] for each in members}
        header_sets(name = "{}/generate_headers/{}".format(name, batch), outs = outs, templates = directory, **private)
    return struct(header_sets = roots, inputs = inputs, sources = sources, templates = directory)
