"""Builds evaluated targets as Buck2's prelude describes: genrules under bash, and C++ with the machine's compiler."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.buck.evaluation import OUTPUT_NAME, Evaluator, Package, split_label

_MACRO = re.compile(r"\\\$\(|\$\((\S*) ?([^)]*)\)")
_ROOT = Package("root", "")


@dataclass
class Builder:
    evaluator: Evaluator
    output: Path
    _built: dict = field(default_factory=dict)

    def target(self, label, package=_ROOT):
        owner, name = split_label(package, label)
        target = self.evaluator.targets(owner)[name]
        is_visible = package in (owner, _ROOT) or "PUBLIC" in target.attributes.get("visibility", [])
        assert is_visible, f"{label} is not visible to {package}"
        return target

    def build(self, source, package=_ROOT):
        """Returns the path of a file of the package, of a target's output, or of its named output."""
        if ":" not in source:
            path = self.evaluator.folder(package) / source
            assert path.exists(), path
            return path
        label, output = re.fullmatch(r"(.*?)(?:\[(.*)\])?", source).groups()
        target = self.target(label, package)
        if output and output.startswith("objects]["):
            return self._object(target, output.removeprefix("objects]["))
        key = (target.package, target.name)
        if key not in self._built:
            folder = self.output / str(len(self._built))
            self._built[key] = None
            folder.mkdir(parents=True)
            self._built[key] = getattr(self, "_" + target.rule)(target, folder)
        return self._built[key][output]

    def expand(self, text, package):
        def replace(macro):
            assert macro[1] in (None, "location"), f"Buck2 would take {macro[0]} for a macro"
            return str(self.build(macro[2], package)) if macro[1] else "$("

        return _MACRO.sub(replace, text)

    def compile_commands(self, target):
        """Returns the flags and the file of each compile."""
        inherited = [flag for library in self._closure(target) for flag in self._exported_flags(library)]
        return [
            [*inherited, *(self.expand(flag, target.package) for flag in flags), self.build(source, target.package)]
            for source, flags in _sources(target)
        ]

    def _object(self, target, name):
        """Returns a sub-target of `[objects]`. The prelude names it after the source's path in its genrule."""
        names = []
        for source, _ in _sources(target):
            label, output = re.fullmatch(r"(.*)\[(.*)\]", source).groups()
            (path,) = self.target(label, target.package).attributes["outs"][output]
            names.append(f"{path}.pic.o")
        assert OUTPUT_NAME.fullmatch(name) and names.count(name) == 1, (name, names)
        path = self.output / "objects" / target.package.path / target.name / name
        path.parent.mkdir(parents=True, exist_ok=True)
        _compile(self.compile_commands(target)[names.index(name)], path)
        return path

    def _lay_out(self, target, attribute, folder, place=os.symlink):
        sources = target.attributes.get(attribute, {})
        if not isinstance(sources, dict):
            sources = {source: source for source in sources}
        for name, source in sources.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            place(self.build(source, target.package), folder / name)
        return folder

    def _genrule(self, target, folder):
        attributes = target.attributes
        assert ("out" in attributes) != ("outs" in attributes)
        for name in ("srcs", "out"):
            (folder / name).mkdir()
        self._lay_out(target, "srcs", folder / "srcs")
        (folder / "genrule.sh").write_text(self.expand(attributes["cmd"], target.package))
        environment = {**os.environ, "OUT": os.path.join("../out", attributes.get("out", "")).rstrip("/")}
        _run(["bash", "-e", "../genrule.sh"], cwd=folder / "srcs", env=environment)
        paths = {name: path for name, (path,) in attributes.get("outs", {}).items()}
        outputs = {name: folder / "out" / path for name, path in ({None: attributes.get("out", "")} | paths).items()}
        assert [path for path in outputs.values() if not path.exists()] == []
        return outputs

    def _filegroup(self, target, folder):
        return {None: self._lay_out(target, "srcs", folder, _copy)}

    def _export_file(self, target, folder):
        path = folder / target.attributes.get("out", target.name)
        _copy(self.build(target.attributes["src"], target.package), path)
        return {None: path}

    def _python_library(self, target, folder):
        assert target.attributes["base_module"] == ""
        for attribute in ("srcs", "resources", "type_stubs"):
            self._lay_out(target, attribute, folder)
        return {None: folder}

    def _prebuilt_cxx_library(self, target, folder):
        return {"shared": self.build(target.attributes["shared_lib"], target.package)}

    def _cxx_library(self, target, folder):
        attributes = target.attributes
        if "exported_headers" in attributes:
            prefix = attributes.get("header_namespace", target.package.path)
            self._lay_out(target, "exported_headers", folder / prefix)
            return {"headers": folder}
        assert attributes["preferred_linkage"] == "shared"
        commands = self.compile_commands(target)
        objects = [folder / f"{index}.o" for index in range(len(commands))]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(_compile, commands, objects))
        libraries = [
            self.build(f":{library.name}[shared]", library.package)
            for library in self._closure(target)[1:]
            if library.attributes.get("preferred_linkage") == "shared"
        ]
        path = folder / attributes["soname"]
        # As in the prelude, these come before the objects.
        words = [*attributes["exported_linker_flags"], *attributes["local_linker_flags"]]
        flags = [self.expand(word, target.package) for word in words]
        _run(["c++", "-shared", *flags, f"-Wl,-soname,{path.name}", *objects, *libraries, "-o", path])
        return {None: path, "shared": path}

    def _closure(self, target, attributes=("deps", "exported_deps")):
        """Returns the library, and those whose headers it sees."""
        found = [target]
        for attribute in attributes:
            for label in target.attributes.get(attribute, []):
                exported = self._closure(self.target(label, target.package), ["exported_deps"])
                found += [library for library in exported if library not in found]
        return found

    def _exported_flags(self, library):
        attributes, package = library.attributes, library.package
        flags = [self.expand(flag, package) for flag in attributes.get("exported_preprocessor_flags", [])]
        for folder in attributes.get("header_dirs", []):
            flags += ["-isystem", str(self.build(folder, package))]
        if "exported_headers" in attributes:
            flags.append(f"-I{self.build(f':{library.name}[headers]', package)}")
        return flags


def _sources(target):
    """Returns each source of a library with its flags."""
    return [[entry, []] if isinstance(entry, str) else entry for entry in target.attributes.get("srcs", [])]


def _compile(words, output):
    _run(["c++", "-fPIC", "-c", *words, "-o", output])


def _copy(source, target):
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def _run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-3000:]
