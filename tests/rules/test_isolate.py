"""The step that keeps AVX code out of the baseline, with the AVX objects linked first.

Each function here returns the instruction set that it was compiled for, so any processor shows which copy has run.
"""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.trees import ROOT
from torchgen_lib.building.torch_files import installed_torch

pytestmark = pytest.mark.cpp

LOOPS = """
#include <torchgen_lib/detail/deferred_initializers.h>
#define SET C10_STRINGIZE(CPU_CAPABILITY)
extern "C" int printf(const char*, ...);

[[gnu::noinline]] inline const char* plain() { return SET; }
template <class T> [[gnu::noinline]] const char* generic() { return SET; }
struct Class {
  [[gnu::noinline]] Class() : made_by(SET) {}
  virtual const char* method() const { return SET; }
  const char* made_by;
};
[[gnu::noinline]] inline const char* call_method(const Class* object) { return object->method(); }
inline constexpr const char* (*table[])() = {plain, generic<char>};
inline int& calls() { static int count = 0; return count; }
[[gnu::noinline]] inline const char* initialize(const char* name) { return printf("%s by %s\\n", name, SET), SET; }
inline const char* const shared = initialize("shared");
static const char* const own = initialize("own");

extern "C" [[gnu::visibility("default")]] void C10_CONCATENATE(run_, CPU_CAPABILITY)(int index) {
  torchgen_lib::run_deferred_initializers();
  const Class object;
  printf("%s %s %s %s ", plain(), generic<int>(), object.made_by, call_method(&object));
  printf("%s %s, %s %d\\n", table[index](), own, shared, ++calls());
}
"""
MAIN = """
extern "C" { int puts(const char*); void run_DEFAULT(int), run_AVX2(int); }
int main() { puts("loaded"); run_DEFAULT(1); run_AVX2(1); run_AVX2(0); }
"""
EXPECTED = """\
shared by DEFAULT
own by DEFAULT
loaded
DEFAULT DEFAULT DEFAULT DEFAULT DEFAULT DEFAULT, DEFAULT 1
own by AVX2
AVX2 AVX2 AVX2 AVX2 AVX2 AVX2, DEFAULT 2
AVX2 AVX2 AVX2 AVX2 AVX2 AVX2, DEFAULT 3
"""
WORST_ORDER = ["AVX512", "AVX2", "DEFAULT"]


def installed(program):
    path = shutil.which(program) or shutil.which(f"{program}-19")
    if not path:
        pytest.skip(f"{program} is not installed")
    return path


def compile_loops(folder, compiler, *flags, source=LOOPS):
    (folder / "loops.cpp").write_text(source)
    includes = [f"-I{ROOT / 'templates/include'}", f"-isystem{installed_torch().includes[0]}"]
    for name in WORST_ORDER:
        defines = [f"-DCPU_CAPABILITY={name}", f"-DCPU_CAPABILITY_{name}"]
        command = [compiler, "-std=c++20", "-fPIC", *flags, *includes, *defines, "-c", "loops.cpp", "-o", f"{name}.o"]
        subprocess.run(command, cwd=folder, check=True)


def run_step(*arguments):
    command = [sys.executable, ROOT / "torchgen_lib/cmake/run_step.py", "isolate", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def isolate_vectorized(folder):
    for name in ("AVX2", "AVX512"):
        done = run_step(name, folder / f"{name}.o")
        assert done.returncode == 0, done.stderr


def link_and_run(folder, linker, *own_flags):
    os.symlink(installed(f"ld.{linker}"), folder / "ld")
    (folder / "main.cpp").write_text(MAIN)
    flags = [f"-B{folder}", "-Wl,-z,defs,-Bsymbolic,--gc-sections,--fatal-warnings", *own_flags]
    objects = [f"{name}.o" for name in WORST_ORDER]
    subprocess.run(["g++", "-shared", *flags, *objects, "-o", "libloops.so"], cwd=folder, check=True)
    subprocess.run(["g++", "main.cpp", folder / "libloops.so", "-o", "main"], cwd=folder, check=True)
    return subprocess.check_output([folder / "main"], text=True)


def test_without_the_step_the_baseline_runs_avx_code(tmp_path):
    compile_loops(tmp_path, "g++", "-O2")
    assert link_and_run(tmp_path, "bfd").splitlines()[-3].startswith("AVX512 AVX512 AVX512 AVX512 AVX512 AVX512,")


@pytest.mark.parametrize(
    ("compiler", "level", "linker"),
    [
        ("g++", "-O0", "bfd"),
        ("g++", "-O2", "gold"),
        ("g++", "-O2", "lld"),
        ("clang++", "-O0", "lld"),
        ("clang++", "-O2", "bfd"),
    ],
)
def test_each_instruction_set_runs_its_own_code_and_shares_the_variables(tmp_path, compiler, level, linker):
    compile_loops(tmp_path, installed(compiler), level, "-g", "-Wall", "-Wextra", "-Werror")
    isolate_vectorized(tmp_path)
    assert link_and_run(tmp_path, linker) == EXPECTED


@pytest.mark.parametrize("flags", [["--coverage"], ["-g", "-gsplit-dwarf", "-fdata-sections"]], ids=lambda f: f[-1])
def test_instrumented_and_split_objects_work_alike(tmp_path, flags):
    compile_loops(tmp_path, "g++", *flags)
    isolate_vectorized(tmp_path)
    assert link_and_run(tmp_path, "bfd", *flags) == EXPECTED


def test_a_variable_is_shared_even_if_its_section_is_named_like_that_of_the_constants(tmp_path):
    source = 'extern "C" int rand();\ninline int (*rounding)() = rand;\nint use() { return rounding(); }\n'
    compile_loops(tmp_path, "g++", "-fdata-sections", source=source)
    assert b".data.rel.rounding" in (tmp_path / "AVX2.o").read_bytes()
    isolate_vectorized(tmp_path)
    assert "rounding" in subprocess.check_output(["nm", tmp_path / "AVX2.o"], text=True).split()


@pytest.mark.slow
def test_an_object_may_have_more_sections_than_its_header_can_count(tmp_path):
    padding = r'asm(".macro pad\n.pushsection .pad\\@\n.popsection\n.endm\n.rept 66000\npad\n.endr");'
    compile_loops(tmp_path, "g++", source=padding + LOOPS)
    isolate_vectorized(tmp_path)
    assert link_and_run(tmp_path, "gold") == EXPECTED


def test_a_second_run_changes_nothing_and_the_date_stays(tmp_path):
    compile_loops(tmp_path, "g++")
    path = tmp_path / "AVX2.o"
    date = path.stat().st_mtime_ns
    isolate_vectorized(tmp_path)
    once = path.read_bytes()
    isolate_vectorized(tmp_path)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == (once, date)


def test_bitcode_is_refused(tmp_path):
    (tmp_path / "AVX2.o").write_bytes(b"BC\xc0\xde")
    done = run_step("AVX2", tmp_path / "AVX2.o")
    assert done.returncode == 1 and "compile them without link-time optimisation" in done.stderr
