"""Generates ATen's sources and headers."""

load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:generation.bzl", "directory_genrule", "files_flag", "header_sets", "source_genrule", "templates_directory")
load("//rules/private/aten_autograd:sources.bzl", "autograd_sources")
load("//rules/private/aten_bindings:sources.bzl", "generate_bindings")
load("//rules/private/aten_shims:plan.bzl", "plan_shims")
load("//rules/private/aten_shims:sources.bzl", "generate_shims")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":attributes.bzl", "ATEN_SOURCES", "check_add_ons")
load(":plan.bzl", "plan_aten")

_WHEEL_AOT_OPS = Label("//third_party/torch:native_aot_ops")
_WHEEL_OPERATORS = Label("//third_party/torch:native_functions")
_WHEEL_TAGS = Label("//third_party/torch:tags_yaml")
_WHEEL_TEMPLATES = Label("//third_party/torch:templates")

def aten_sources(*, name, **kwargs):
    """Generates ATen's sources and headers, for you to compile.

    ```starlark
    load("@rules_torchgen//rules:generate.bzl", "aten_sources")

    aten_sources(name = "aten", shards = {"CPU": 4})
    ```

    If an attribute such as `dispatch_keys` or `ufuncs` disagrees with the YAML, the error names the attribute to change.

    ### Targets

    | Target | What it is |
    |---|---|
    | `:aten` | Every source, and the public headers. |
    | `:aten_headers` | The public headers. They are in several directories, and each directory is an include root. |
    | `:aten/src/RegisterCPU_0.cpp` | One source. |
    | `:aten/Declarations.yaml` | The listing of every operator. It is not part of `:aten`, since nearly any edit changes it. |
    | `:aten_autograd` | The autograd sources and headers, which are under `aten/autograd/`. It is not part of `:aten`, and is tagged `manual`. |
    | `:aten_bindings` | With `python_bindings`: the bindings' sources and headers, and `annotated_fn_args.py`. They are under `aten/bindings/`. |
    | `:aten_shims` | With `aoti_shims`: the shims' sources and headers. They are under `aten/shims/`. |

    These are the sources, where `<i>` is a shard's number:

    - `Register<Key>_<i>.cpp`, for each dispatch key
    ${SOURCES}
    - `UfuncCPU_<name>.cpp`, `UfuncCPUKernel_<name>.cpp` and `UfuncCUDA_<name>.cu`, for each ufunc

    ### Shards

    More shards make an edit cheaper. They make a cold build slower, since every compile parses torch's headers again.

    | Name in `shards` | Default |
    |---|---|
    ${DEFAULT_SHARDS}
    | any other dispatch key | 1 |

    | Name in `autograd_shards` | Default |
    |---|---|
    ${DEFAULT_AUTOGRAD_SHARDS}

    | Name in `aoti_shards` | Default |
    |---|---|
    ${DEFAULT_SHIM_SHARDS}
    | `MPS`, `XPU`, and `aten` for the shims that call the dispatcher | 1 |

    The bindings have no such attribute, because PyTorch's hand-written code calls their shards by number.

    Four actions generate the sources that `shards` counts, and each writes every fourth shard. If the counts are
    multiples of 4, all of an operator's code comes from one of those actions.
    """
    _aten_sources(read_attributes(ATEN_SOURCES, name, kwargs))

def _aten_sources(attrs):
    name = attrs.name
    plan = plan_aten(attrs)
    files = generate_aten(name, attrs, plan)
    headers = name + "_headers"
    native.filegroup(name = headers, srcs = [files.header_sets[slice] for slice in plan.public_headers], **attrs.common)
    native.filegroup(name = name, srcs = files.sources.values() + [headers], **attrs.common)
    autograd = autograd_sources(name, attrs, files)
    if attrs.python_bindings:
        native.filegroup(name = name + "_bindings", srcs = generate_bindings(name, attrs, files, autograd).all, **attrs.common)
    if attrs.aoti_shims:
        native.filegroup(name = name + "_shims", srcs = generate_shims(name, attrs, plan_shims(attrs, plan), files).all, **attrs.common)

def generate_aten(name, attrs, plan):
    """Declares the steps that write every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_aten`.

    Returns:
      A struct with these fields:
        sources: The label of each source, by slice.
        header_sets: The label of each header set, by slice.
        inputs: The label of each YAML file, by the flag that takes it.
        templates: The `templates_directory`.
        flags: The flags of the plan step that come from Make variables.
        variables: The targets that define those variables.
        arguments: The other flags of the plan step.
    """
    check_add_ons(attrs)

    # Behind aliases of our own, the inputs may be a select(), and the user's labels stay out of the commands.
    inputs = {"--native-functions": name + "/native_functions", "--tags": name + "/tags_yaml"}
    native.alias(name = inputs["--native-functions"], actual = attrs.native_functions or _WHEEL_OPERATORS, **attrs.private)
    native.alias(name = inputs["--tags"], actual = attrs.tags_yaml or _WHEEL_TAGS, **attrs.private)
    templates = name + "/templates"
    templates_directory(name = templates, src = attrs.templates or _WHEEL_TEMPLATES, **attrs.private)

    slices = {slice: "{}/slices/{}.json".format(name, slice) for slice in plan.slices}
    flags = "$(AOT_OPS) --templates $(TEMPLATES) $(SELECTION)"
    variables = [templates, _aot_ops_variable(attrs), _selection_variable(attrs)]
    directory_genrule(
        name = name + "/plan",
        inputs = inputs,
        step = "plan " + flags,
        variables = variables,
        arguments = plan.arguments,
        outs = slices.values(),
        message = "Planning the shards",
        **attrs.private
    )

    sources = {source.slice: "{}/src/{}".format(name, source.file) for source in plan.sources}
    listings = {slice: "{}/{}".format(name, file) for slice, file in plan.listings.items()}
    files = sources | listings
    for batch, members in plan.source_batches.items():
        outs = {slices[slice]: files[slice] for slice in members}
        source_genrule(name = "{}/generate/{}".format(name, batch), outs = outs, templates = templates, **attrs.common)

    roots = {}
    for batch, members in plan.header_batches.items():
        roots.update({slice: "{}/include/{}".format(name, slice) for slice in members})
        outs = {slices[slice]: roots[slice] for slice in members}
        header_sets(name = "{}/generate_headers/{}".format(name, batch), outs = outs, templates = templates, **attrs.private)
    return struct(
        arguments = plan.arguments,
        flags = flags,
        header_sets = roots,
        inputs = inputs,
        sources = sources,
        templates = templates,
        variables = variables,
    )

def _aot_ops_variable(attrs):
    """Declares the target that defines `$(AOT_OPS)`, and returns its name."""
    files = attrs.native_aot_ops
    if files == None and not attrs.native_functions:
        files = [_WHEEL_AOT_OPS]
    target = attrs.name + "/native_aot_ops"
    flag = "" if files == None else "--native-aot-ops"
    files_flag(name = target, flag = flag, srcs = files, variable = "AOT_OPS", **attrs.private)
    return target

def _selection_variable(attrs):
    """Declares the target that defines `$(SELECTION)`, and returns its name."""
    target = attrs.name + "/selection"
    selection_flags(
        name = target,
        selection = attrs.selection,
        force_schema_registration = attrs.force_schema_registration,
        skip_dispatcher_op_registration = attrs.skip_dispatcher_op_registration,
        **attrs.private
    )
    return target
