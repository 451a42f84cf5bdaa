"""Loads a library, and describes the operators that it adds to PyTorch's dispatcher.

`torchgen-lib adopt` runs this as `PYTHON -u describe_library.py REPORT TARGET...`. That Python has torch, but need not
have the generator. Each line of REPORT is a JSON object that is written at once, so that a crash shows how far the run
came. `torchgen_lib/adopt/child.py` reads it.
"""

import functools
import importlib
import json
import os
import runpy
import sys
import sysconfig
import traceback

# The types whose defaults PyTorch keeps as numbers, and the Python class of the values that those numbers stand for.
ENUMS = {"ScalarType": "dtype", "Layout": "layout", "MemoryFormat": "memory_format"}


def main(report_path, targets):
    # Modules are found as by `python -c`: in the working folder, and not beside this script.
    sys.path[:] = [os.getcwd(), *(folder for folder in sys.path if folder != os.path.dirname(__file__))]
    with open(report_path, "w", buffering=1) as file:

        def report(**fields):
            print(json.dumps(fields), file=file)

        try:
            describe(targets, report)
        except BaseException as error:  # A module may also call sys.exit().
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{frame.filename}:{frame.lineno}" for frame in frames if frame.name == "<module>"]
            # torch.ops.load_library keeps the loader's own words in the cause.
            cause = f": {error.__cause__}" if error.__cause__ else ""
            report(error=f"{type(error).__name__}: {error}{cause}", place=places[-1] if places else None)


def describe(targets, report):
    import torch

    before = set(torch._C._dispatch_get_all_op_names())
    places = PythonPlaces(torch)
    # The output goes to a file, so its size tells torch's own words from the library's.
    report(torch=torch.__version__, folder=os.path.dirname(torch.__file__), printed=os.fstat(1).st_size)
    for target in targets:
        report(loading=target)
        kind, _, name = target.partition(":")
        if kind == "module":
            importlib.import_module(name)
        elif kind == "script":
            sys.path.insert(0, os.path.dirname(os.path.abspath(name)))
            places.keep.append(runpy.run_path(os.path.abspath(name)))
        else:
            torch.ops.load_library(name)

    names = set(torch._C._dispatch_get_all_op_names()) - before - places.torchs_own
    report(operators=[operator(torch, name, places) for name in sorted(names)])


class PythonPlaces:
    """Notes where the library's Python registers things. The dispatcher knows only a line of `torch.library`."""

    def __init__(self, torch):
        self.places = {}
        """The place of each registration, by the operator's name and the dispatch key. A definition's key is None."""
        self.torchs_own = set()
        """The operators that modules of torch have defined, because the library imports those modules."""
        self.keep = []
        """The globals of scripts. Their operators would be removed with them."""
        self._torch = os.path.dirname(torch.__file__) + os.sep
        library = torch.library.Library
        define, impl = library.define, library.impl

        def noting_define(owner, *args, **kwargs):
            name = define(owner, *args, **kwargs)
            self._note(owner, args[0] if args else kwargs["schema"], None)
            return name

        def noting_impl(owner, op_name, fn, dispatch_key="", **kwargs):
            impl(owner, op_name, fn, dispatch_key, **kwargs)
            name = op_name if isinstance(op_name, str) else op_name.name()
            self._note(owner, name, dispatch_key or owner.dispatch_key or "CompositeImplicitAutograd")

        library.define, library.impl = noting_define, noting_impl

    def _note(self, library, schema, key):
        name = f"{library.ns}::{''.join(schema.partition('(')[0].split()).rpartition('::')[2]}"
        for frame, line in traceback.walk_stack(sys._getframe()):
            path = frame.f_code.co_filename
            if path.startswith(self._torch):
                if frame.f_code.co_name == "<module>":
                    if key is None:
                        self.torchs_own.add(name)
                    return
            elif path != __file__ and os.path.dirname(path) != sysconfig.get_path("stdlib"):
                self.places.setdefault(name, {})[key] = f"{path}:{line}"
                return


def operator(torch, name, places):
    """Returns what PyTorch knows of one overload. It has no schema if the library only gives it kernels."""
    base, _, overload = name.partition(".")
    in_python = dict(places.places.get(name, {}))
    described = {"name": name, "dump": torch._C._dispatch_dump(name)}
    try:
        schema = torch._C._dispatch_find_schema_or_throw(base, overload).schema()
    except RuntimeError:
        return described

    custom_op = torch._library.custom_ops.OPDEFS.get(name)
    if custom_op:
        # custom_op registers on these keys by itself. Only the functions that it was given are the library's.
        in_python.update(dict.fromkeys(("ADInplaceOrView", "BackendSelect")))
        in_python.update(Meta=place_of(custom_op._abstract_fn), Autograd=place_of(custom_op._backward_fn))
    python_module, _ = torch._C._dispatch_pystub(base, overload) or (None, None)
    _, _, tags = torch._C._get_operation_overload(base, overload)
    return {
        **described,
        "schema": str(schema),
        "defaults": [default_of(torch, argument) for argument in schema.arguments if argument.has_default_value()],
        "position": [each.overload_name for each in torch._C._jit_get_schemas_for_operator(base)].index(overload),
        "tags": [tag.name for tag in tags],
        "defined_in_python": in_python.pop(None, None),
        "in_python": in_python,
        "is_custom_op": custom_op is not None,
        "missing_module": None if python_module in sys.modules else python_module,
    }


def place_of(function):
    if function is None:
        return None
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else "an unknown place"


def default_of(torch, argument):
    """Returns a default as JSON. A value that JSON lacks is given as its text in a schema, under the key `text`."""
    try:
        value = argument.default_value
    except UnicodeDecodeError as error:
        return error.object.decode(errors="surrogateescape")
    type_name = str(argument.real_type).removeprefix("Optional[").removesuffix("]")
    if type_name in ENUMS and isinstance(value, int):
        return {"text": enum_names(torch, type_name).get(value, str(value))}
    if isinstance(value, list):
        return [plain(torch, item) for item in value]
    return plain(torch, value)


def plain(torch, value):
    if isinstance(value, complex):
        return {"text": f"{value.imag!r}j"}  # A schema can give only the imaginary part.
    return str(value) if isinstance(value, torch.device) else value


@functools.cache
def enum_names(torch, type_name):
    """Returns a name for each number of this type that this torch's schemas can name."""
    names = {}
    for name, value in sorted(vars(torch).items()):
        if type(value) is getattr(torch, ENUMS[type_name]):
            try:
                (argument,) = torch._C.parse_schema(f"f({type_name}? x={name}) -> ()").arguments
            except RuntimeError:
                continue
            names.setdefault(argument.default_value, name)
    return names


if __name__ == "__main__":
    report_path, *targets = sys.argv[1:]
    del sys.argv[1:]  # They are not for the library.
    main(report_path, targets)
    os._exit(0)  # The library's threads and exit handlers could hang or crash, and nothing needs them.
