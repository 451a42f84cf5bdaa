"""The part of pytest that the libraries' checks use, for a machine that lacks it. Using any other part is an error."""

import contextlib
import importlib.util
import inspect
import itertools
import re
import sys
import types
from typing import NamedTuple


class Skipped(Exception):
    pass


class Check(NamedTuple):
    """One test function, with one value for each of its parameters."""

    name: str
    function: object
    values: dict
    fixtures: dict
    """The fixtures that it can ask for."""

    def run(self):
        values = dict(self.values)
        with contextlib.ExitStack() as teardown:

            def arguments_of(function):
                return {name: value_of(name) for name in inspect.signature(function).parameters}

            def value_of(name):
                if name not in values:
                    fixture = self.fixtures[name]
                    if inspect.isgeneratorfunction(fixture):
                        manager = contextlib.contextmanager(fixture)(**arguments_of(fixture))
                        values[name] = teardown.enter_context(manager)
                    else:
                        values[name] = fixture(**arguments_of(fixture))
                return values[name]

            automatic = [name for name, fixture in self.fixtures.items() if fixture.is_automatic]
            for name in (*automatic, *getattr(self.function, "used_fixtures", ())):
                value_of(name)
            self.function(**arguments_of(self.function))


def collect(path, device):
    """Returns the checks of a file, with its fixtures and those of its `conftest.py`. `device` replaces theirs."""
    conftest = path.with_name("conftest.py")
    shared = vars(_imported(conftest)) if conftest.exists() else {}
    own = vars(_imported(path))
    fixtures = {name: value for name, value in (shared | own).items() if "is_automatic" in _attributes(value)}
    checks = []
    for name, cls, function in _test_functions(own):
        cases = list(getattr(function, "cases", []))
        if "pytest_generate_tests" in shared:
            shared["pytest_generate_tests"](_request(cls, function, cases))
        for combination in itertools.product(*cases):
            values = {"device": device}
            for _, its_values in combination:
                values |= its_values
            labels = "-".join(label for label, _ in combination)
            checks.append(Check(f"{path.name}::{name}[{labels}]".removesuffix("[]"), function, values, fixtures))
    return checks


def _attributes(value):
    return vars(value) if inspect.isfunction(value) else {}


def _request(cls, function, cases):
    return types.SimpleNamespace(
        cls=cls,
        fixturenames=list(inspect.signature(function).parameters),
        parametrize=lambda *arguments, **options: cases.append(_cases(*arguments, **options)),
    )


def _test_functions(names):
    for name, value in names.items():
        if name.startswith("test_"):
            yield name, None, value
        elif name.startswith("Test"):
            for method in dir(value):
                if method.startswith("test_"):
                    yield f"{name}::{method}", value, getattr(value(), method)


def _imported(path):
    """Imports a file. Only meanwhile is this module `pytest`, since other packages look for the real one."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module  # Or Dynamo would import it again, to look at its globals.
    real = sys.modules.get("pytest")
    sys.modules["pytest"] = sys.modules[__name__]
    sys.path.insert(0, str(path.parent))
    try:
        spec.loader.exec_module(module)
    finally:
        del sys.modules["pytest"]
        if real:
            sys.modules["pytest"] = real
    return module


def _cases(names, rows, ids=None):
    """Returns a label and the values by name for each row."""
    if isinstance(names, str):
        names, rows = [names], [[row] for row in rows]
    rows = list(rows)
    if not rows:
        raise ValueError(f"no values are given for {names}")
    labels = ids or ["-".join(str(getattr(value, "__name__", value)) for value in row) for row in rows]
    return [(label, dict(zip(names, row, strict=True))) for label, row in zip(labels, rows, strict=True)]


# The names below are pytest's.


class mark:
    @staticmethod
    def parametrize(names, rows, ids=None):
        def decorate(function):
            function.cases = [*getattr(function, "cases", []), _cases(names, rows, ids)]
            return function

        return decorate

    @staticmethod
    def usefixtures(*names):
        def decorate(function):
            function.used_fixtures = names
            return function

        return decorate

    @staticmethod
    def filterwarnings(rule):
        assert rule.startswith("ignore"), "warnings are never errors here"
        return lambda function: function

    @staticmethod
    def skipif(condition, reason):
        """Returns nothing that could decorate a test, since only the parameters of `device` may have this mark."""


def param(value, marks):
    """Returns nothing, since only `device` may have such a parameter."""


def fixture(function=None, *, autouse=False, params=None):
    if function is None:
        return lambda function: fixture(function, autouse=autouse, params=params)
    assert params is None or function.__name__ == "device", "only the device, which is replaced, may have parameters"
    function.is_automatic = autouse
    return function


@contextlib.contextmanager
def raises(kind, match=""):
    try:
        yield
    except kind as error:
        if not re.search(match, str(error)):
            raise AssertionError(f"the error does not match {match!r}") from error
    else:
        raise AssertionError(f"no {kind} was raised")


def skip(reason):
    raise Skipped(reason)


def register_assert_rewrite(name):
    pass
