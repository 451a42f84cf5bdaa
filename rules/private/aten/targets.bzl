"""What ATen's libraries depend on. Plain Starlark: nothing here is particular to Bazel."""

def check_ufunc_deps(plan, ufuncs, ufunc_deps):
    if not ufunc_deps and any([source.kind != "dispatch" for source in plan.sources]):
        fail("`ufunc_deps` must offer <ATen/native/ufunc/{}.h>, which torch's wheel lacks".format(ufuncs[0]))

def needs_cuda(library):
    return library.endswith("CUDA")

def sibling_libraries(library):
    """The explicit composite keys register the kernels that are generated for view copies and `autogen`."""
    return ["composite_kernels"] if library.startswith("CompositeExplicit") else []
