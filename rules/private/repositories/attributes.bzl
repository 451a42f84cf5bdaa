"""Declares the settings of `torchgen_repositories`, which are also those of the module extension."""

load("//rules/private:attributes.bzl", "optional", "signature")

TORCHGEN_REPOSITORIES = signature("torchgen_repositories", {
    "python_interpreter": optional(
        None,
        """The label of a Python executable, 3.10 or newer. It must be an exported source file, since the repositories run
        it too. The default is `$TORCHGEN_PYTHON`, or else `python3` on `PATH`.""",
    ),
    "python_runtime": optional([], "The labels of the other files that the interpreter needs, for remote execution."),
    "torch": optional(
        None,
        """The label of the Python library that your programs import as `torch`, such as the `@pypi//torch` of a
        `pip.parse` hub. The rules build against its files, and download no torch of their own.""",
    ),
    "torch_requirements": optional(
        None,
        """In place of `torch`, the label of a file in pip's format with a `torch==VERSION` or `torch @ URL` line.
        It may be a whole project's lock file. The default is [`torch==2.13.0`](../third_party/torch/requirements.txt).""",
    ),
    "other_torches": optional(
        {},
        """Further torches, for the glue of a library with `stable_abi`. Each key is the label of a file like
        `torch_requirements`, and its value is the name of the repository to declare.""",
    ),
    "cuda_path": optional(
        "",
        """The CUDA toolkit's directory. The default is `$CUDA_HOME`, or else the toolkit of the `nvcc` on `PATH`, or else
        `/usr/local/cuda`. A directory that has no nvcc turns CUDA off.""",
    ),
    "executorch_requirements": optional(
        None,
        """The label of a file in pip's format that pins ExecuTorch's headers and runtime. The default is
        [`executorch==1.5.1`](../third_party/executorch/requirements.txt). Wheels up to 1.4.1 have no `libexecutorch.so`.""",
    ),
    "executorch_export_requirements": optional(
        None,
        """The label of a file in pip's format that pins the Python packages which export a model for ExecuTorch. Their
        version must suit torch's. The default is
        [`executorch==1.4.1` and what it imports](../third_party/executorch/export_requirements.txt).""",
    ),
})
