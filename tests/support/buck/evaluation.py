"""Evaluates BUCK files with the Starlark interpreter that Buck2 uses, against stand-ins for the prelude's rules.

The attributes, their types and the characters of names are as Buck2 and its prelude declared them in August 2026.
"""

import glob
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

import starlark

_COMMON = {"name": str, "visibility": list, "labels": list, "compatible_with": list, "target_compatible_with": list}
_NAMED_SET = (list, dict)
_EXPORTS = {"exported_deps": list, "exported_preprocessor_flags": list, "preferred_linkage": str, "soname": str}

# Only what `execution` gives a meaning: a macro that uses another attribute fails until that is looked up and added.
ATTRIBUTES = {
    "genrule": {"srcs": _NAMED_SET, "cmd": str, "out": str, "outs": dict},
    "filegroup": {"srcs": _NAMED_SET},
    "constraint_setting": {},
    "constraint_value": {"constraint_setting": str},
    "export_file": {"src": str, "out": str},
    "prebuilt_cxx_library": _EXPORTS | {"header_dirs": list, "header_only": bool, "shared_lib": str},
    "cxx_library": _EXPORTS
    | dict.fromkeys(["srcs", "deps", "exported_linker_flags", "local_linker_flags"], list)
    | {"exported_headers": _NAMED_SET, "header_namespace": str, "link_style": str, "link_whole": bool},
    "cxx_test": dict.fromkeys(["srcs", "deps", "compiler_flags"], list) | {"use_default_test_main": bool},
    "python_library": dict.fromkeys(["srcs", "resources", "type_stubs"], _NAMED_SET)
    | {"base_module": str, "deps": list},
}
_FUNCTIONS = ["get_cell_name", "glob", "package_name", "read_root_config", "select"]
_TARGET_NAME = re.compile(r"[\w,.=/~@!+$\\-]+", re.ASCII)
OUTPUT_NAME = re.compile(r"[\w/.=,+\\-]+", re.ASCII)
LINUX_X86_64 = ("prelude//os:linux", "prelude//cpu:x86_64")
_CONDITIONS = {"prelude//cpu:x86_64", "prelude//cpu:arm64", "prelude//os:linux", "prelude//os:macos", "DEFAULT"}

_EXTENSIONS = starlark.LibraryExtension
_GLOBALS = starlark.Globals.standard().extended_by([_EXTENSIONS.StructType, _EXTENSIONS.Json])


@dataclass(frozen=True)
class Package:
    cell: str
    path: str


@dataclass
class Target:
    rule: str
    package: Package
    attributes: dict

    @property
    def name(self):
        return self.attributes["name"]


@dataclass
class Evaluator:
    cells: dict[str, Path]
    config: dict[str, str]
    """The [torchgen] section."""
    platform: tuple[str, ...] = LINUX_X86_64
    """The conditions that hold."""
    _packages: dict = field(default_factory=dict)
    _modules: dict = field(default_factory=dict)
    _current: Package | None = None

    def folder(self, package):
        return self.cells[package.cell] / package.path

    def targets(self, package):
        if package not in self._packages:
            self._current, self._packages[package] = package, {}
            self._evaluate(package, "BUCK")
        return self._packages[package]

    def _evaluate(self, package, file):
        is_macro_file = file.endswith(".bzl")
        dialect = starlark.Dialect.standard()
        dialect.enable_def = dialect.enable_keyword_only_arguments = dialect.enable_top_level_stmt = is_macro_file
        dialect.enable_load_reexport = False
        # As in Buck2, only a BUCK file has the rules as globals.
        names = ["native", *_FUNCTIONS, *([] if is_macro_file else ATTRIBUTES)]
        path = self.folder(package) / file
        text = f"load('prelude', {', '.join(map(repr, names))})\n{path.read_text()}"
        module = starlark.Module()
        loader = starlark.FileLoader(lambda label: self._load(package, label))
        starlark.eval(module, starlark.parse(str(path), text, dialect), _GLOBALS, loader)
        return module.freeze()

    def _load(self, package, label):
        key = label if label == "prelude" else split_label(package, label)
        if key not in self._modules:
            self._modules[key] = self._prelude() if key == "prelude" else self._evaluate(*key)
        return self._modules[key]

    def _prelude(self):
        module = starlark.Module()
        for rule in ATTRIBUTES:
            module.add_callable(rule, lambda rule=rule, **attributes: self._declare(rule, attributes))
        module.add_callable("get_cell_name", lambda: self._current.cell)
        module.add_callable("package_name", lambda: self._current.path)
        module.add_callable("glob", self._glob)
        module.add_callable("read_root_config", self._read_config)
        # A list, so that `+` works. Its item is of no use to a macro, which must not look into a select().
        module.add_callable("select", lambda choices: [{"select": choices}])
        text = f"native = struct({', '.join(f'{rule} = {rule}' for rule in ATTRIBUTES)})"
        starlark.eval(module, starlark.parse("prelude", text), _GLOBALS)
        return module.freeze()

    def _read_config(self, section, key, default):
        assert section == "torchgen"
        return self.config.get(key, default)

    def _glob(self, patterns):
        folder = self.folder(self._current)
        found = {path for pattern in patterns for path in glob.glob(pattern, root_dir=folder, recursive=True)}
        return sorted(path for path in found if (folder / path).is_file())

    def _declare(self, rule, attributes):
        attributes = _configure(attributes, self.platform)
        for name, value in attributes.items():
            kind = (_COMMON | ATTRIBUTES[rule]).get(name)
            assert kind, f"{rule} has no attribute {name}"
            assert isinstance(value, kind), f"{name} of {rule} cannot be {value!r}"
        target = Target(rule, self._current, attributes)
        assert _TARGET_NAME.fullmatch(target.name), target.name
        assert all(OUTPUT_NAME.fullmatch(name) for name in attributes.get("outs", ())), attributes["outs"]
        assert target.name not in self._packages[self._current], f"two targets are named {target.name}"
        self._packages[self._current][target.name] = target


def split_label(package, label):
    """Returns a label's package and name. A label that names no cell is in the cell of `package`."""
    place, _, name = label.removeprefix("@").rpartition(":")
    if not place:
        return package, name
    cell, path = place.split("//")
    return Package(cell or package.cell, posixpath.normpath(path).strip(".")), name


def _configure(value, platform):
    if isinstance(value, dict):
        return {key: _configure(item, platform) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [chosen for item in value for chosen in _choose(item, platform)]
    return value


def _choose(item, platform):
    if not isinstance(item, dict):
        return [_configure(item, platform)]
    choices = item["select"]
    assert set(choices) <= _CONDITIONS, choices
    condition = next(condition for condition in (*platform, "DEFAULT") if condition in choices)
    return _configure(choices[condition], platform)
