"""The rules with other toolchains, platforms and GPUs. Most tests only read the commands that Bazel would run."""

import json
import shutil
import subprocess

import pytest

from tests.support.bazel.small_library import call
from tests.support.bazel.workspace import MODULE, build_file, workspace_in
from tests.support.skips import needs_nvcc

pytestmark = pytest.mark.cpp

# One toolchain for each platform. Like Apple's, none has the feature `supports_pic`.
TOOLCHAIN = f"""
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")

FLAGS = ['-DFROM_TOOLCHAIN="it\\'s, $a \\\\\\\\"', "-std=c++17", "-Wall", "-pedantic", "-Werror"]

def _config_impl(ctx):
    compiling = flag_set(actions = ["c++-compile"], flag_groups = [flag_group(flags = FLAGS)])
    tools = ["ar", "cpp", "gcc", "gcov", "ld", "nm", "objdump", "strip"]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = "mock",
        target_system_name = "mock",
        target_cpu = "mock",
        target_libc = "mock",
        compiler = "mock",
        builtin_sysroot = "/.",
        cxx_builtin_include_directories = ["/"],
        features = [feature(name = "own_flags", enabled = True, flag_sets = [compiling]), feature(name = "thin_lto")],
        tool_paths = [tool_path(name = name, path = "{shutil.which("gcc")}") for name in tools],
    )

config = rule(implementation = _config_impl, provides = [CcToolchainConfigInfo])
"""
PLATFORMS = """
load(":config.bzl", "config")

config(name = "config")
filegroup(name = "none")
cc_toolchain(
    name = "cc",
    toolchain_config = ":config",
    all_files = ":none",
    compiler_files = ":none",
    dwp_files = ":none",
    linker_files = ":none",
    objcopy_files = ":none",
    strip_files = ":none",
)
constraint_setting(name = "kind")
constraint_value(name = "mocked", constraint_setting = ":kind")
toolchain(
    name = "toolchain",
    target_compatible_with = [":mocked"],
    toolchain = ":cc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
[
    platform(name = os + "_" + cpu, constraint_values = [":mocked", "@platforms//os:" + os, "@platforms//cpu:" + cpu])
    for os in ["linux", "macos", "windows", "android"]
    for cpu in ["x86_64", "aarch64", "riscv64"]
]
"""
OPS = {"name": "ops", "namespace": "myops", "ops": ["ops.yaml"]}
DEPENDENTS = """
cc_binary(name = "main", srcs = ["main.cpp"], deps = [":ops"])
cc_library(name = "libcxx", srcs = ["main.cpp"], deps = [":ops"], local_defines = ["_LIBCPP_VERSION=190000"])
"""
FILES = {
    "MODULE.bazel": f'{MODULE}bazel_dep(name = "platforms")\nregister_toolchains("//mock:toolchain")\n',
    "mock/config.bzl": TOOLCHAIN,
    "mock/BUILD": PLATFORMS,
    # Without an operator, nothing includes torch, and the library builds in a moment.
    "ops/ops.yaml": "[]\n",
    "ops/count.cpp": 'int count;\nextern "C" int next() { return ++count; }\n',
    "ops/main.cpp": "#include <c10/macros/Macros.h>\nint main() {}\n",
    "ops/kernel.cu": """
#include <c10/util/Half.h>
constexpr char text[] = FROM_TOOLCHAIN;
static_assert(sizeof(text) == 11 && text[4] == ',' && text[9] == '\\\\' && FROM_COPT == 1 && __cplusplus >= 202002L);
__global__ void less(const c10::Half* a, const c10::Half* b, bool* result) { *result = *a < *b; }
""",
    "ops/BUILD": call("torch_op_library", OPS | {"srcs": ["count.cpp"], "cuda_srcs": ["kernel.cu"]}) + DEPENDENTS,
    "thin_lto/BUILD": call("torch_op_library", OPS).replace("\n", '\npackage(features = ["thin_lto"])\n', 1),
    "own_arch/BUILD": call("torch_op_library", OPS | {"nvcc_opts": ["-arch=sm_89"]}),
    "backend/BUILD": call("torch_backend_library", {"name": "ops", "yaml": "b.yaml", "backend": "PrivateUse1"}),
    "edge/BUILD": call("executorch_kernel_library", {"name": "ops", "functions_yaml": "f.yaml"}),
    "phone/BUILD": call("executorch_kernel_library", {"name": "ops", "functions_yaml": "f.yaml", "runtime": ":own"})
    + 'cc_library(name = "own")',
    "aten/BUILD": build_file("aten_library", dispatch_keys=["CPU"], shards={}),
}
NO_SANDBOX = "--spawn_strategy=local"
ARCHS = "--@rules_torchgen//rules/cuda:archs"
UNSUPPORTED = "needs_linux_x86_64_or_linux_aarch64_or_macos_arm64"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("toolchains"), FILES) as made:
        yield made


def commands(workspace, mnemonic, target, *flags):
    query = f"mnemonic('{mnemonic}', {target})"
    report = workspace.succeed("aquery", "--output=jsonproto", "--noinclude_artifacts", query, *flags)
    return [action["arguments"] for action in json.loads(report)["actions"]]


def on(platform):
    return f"--platforms=//mock:{platform}"


def instruction_sets(workspace, platform):
    """Returns the instruction set of each linked object of the ufuncs, and whether it has been isolated."""
    (link,) = commands(workspace, "CppLink", "//ops:libops.so", on(platform))
    return [word.partition("/ufuncs.")[2].partition("/")[0] for word in link if "/ufuncs." in word]


def test_x86_64_links_its_avx_objects_isolated(workspace):
    assert instruction_sets(workspace, "linux_x86_64") == ["DEFAULT", "AVX2.isolated", "AVX512.isolated"]


def test_under_thin_lto_the_loops_alone_are_machine_code(workspace):
    query = "mnemonic(CppCompile, //thin_lto:all)"
    report = workspace.succeed("aquery", "--noinclude_commandline", query, on("linux_x86_64"))
    outputs = " ".join(line for line in report.splitlines() if line.startswith("  Outputs:"))
    assert "ops_ops.indexing.o" in outputs
    assert "ops_ufunc.o" in outputs and "ops_ufunc.indexing.o" not in outputs


def test_a_toolchain_without_pic_builds_a_shared_library(workspace):
    workspace.build(NO_SANDBOX, on("linux_x86_64"), "//ops:libops.so")
    symbols = subprocess.check_output(["nm", "-D", workspace.root / "bazel-bin/ops/libops.so"], text=True)
    assert " T next\n" in symbols


@needs_nvcc
def test_nvccs_host_compiler_is_the_toolchains_and_half_can_be_compared(workspace):
    flags = [on("linux_x86_64"), "--copt=-DFROM_COPT=1"]
    workspace.build(NO_SANDBOX, *flags, "//ops:ops/compile/cuda")  # kernel.cu checks what it is given.
    words = commands(workspace, "CudaCompile", "//ops:ops/compile/cuda", *flags)[0]
    assert "-Xcompiler='--sysroot=/.'" in words


@pytest.mark.parametrize("platform", ["linux_aarch64", "macos_aarch64"])
def test_arm_has_one_instruction_set_and_no_option_of_x86_64(workspace, platform):
    assert instruction_sets(workspace, platform) == ["DEFAULT"]
    compiles = commands(
        workspace, "CppCompile", "//ops:ops/compile/cpu + //ops:ops/compile/ufuncs.DEFAULT", on(platform)
    )
    assert [word for words in compiles for word in words if word.startswith(("-m", "-DHAVE_"))] == []


def test_macos_gets_only_options_of_apples_linker(workspace):
    targets = "//ops:libops.so + //ops:main + //backend:libops.so"
    words = {word for link in commands(workspace, "CppLink", targets, on("macos_aarch64")) for word in link}
    assert {"-Wl,-dead_strip", "-Wl,-install_name,@rpath/libops.ops.so", "-Wl,-rpath,@loader_path"} <= words
    gnu = ("-Wl,-z,", "-Wl,-Bsymbolic", "-Wl,--", "-Wl,-soname")
    assert [word for word in words if word.startswith(gnu)] == []


@pytest.mark.parametrize("platform", ["windows_x86_64", "linux_riscv64"])
def test_another_platform_is_incompatible_and_the_error_lists_ours(workspace, platform):
    targets = ["//ops:ops_py", "//ops:main", "//backend:ops", "//edge:ops", "//aten:ops_CPU"]
    message = workspace.fail("--nobuild", "--keep_going", on(platform), *targets)
    assert all(f"Target {target} is incompatible" in message for target in targets)
    assert UNSUPPORTED in workspace.fail("--nobuild", on(platform), "//ops:ops_py")
    workspace.succeed("build", "--nobuild", on(platform), "//ops:all")


def test_executorch_kernels_with_their_own_runtime_build_for_any_platform(workspace):
    assert commands(workspace, "CppCompile", "//phone:ops/compile", on("android_aarch64"))


def test_a_dependent_has_torchs_headers_as_system_headers_behind_our_checks(workspace):
    (words,) = commands(workspace, "CppCompile", "//ops:main")
    folders = [words[index + 1] for index, word in enumerate(words) if word == "-isystem"]
    (checks,) = (folder for folder in folders if folder.endswith("torch/checks"))
    (torch,) = (folder for folder in folders if folder.endswith("torchgen_torch/include"))
    assert folders.index(checks) < folders.index(torch)


def test_libcxx_stops_with_the_fix(workspace):
    assert "Choose libstdc++" in workspace.fail(NO_SANDBOX, "//ops:libcxx")


def architectures(workspace, package, *flags):
    words = commands(workspace, "CudaCompile", f"//{package}:ops/compile/cuda", *flags)[0]
    return [word for word in words if word.startswith(("-gencode", "-arch", "--options-file"))]


@needs_nvcc
def test_the_architectures_are_the_targets_or_the_settings_or_torchs(workspace):
    assert architectures(workspace, "ops") == ["--options-file"]
    setting = f"{ARCHS}=sm_80;9.0"
    assert architectures(workspace, "ops", setting) == [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90)]
    assert architectures(workspace, "own_arch", setting) == ["-arch=sm_89"]
