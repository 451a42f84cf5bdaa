"""Installs conda-forge packages: `conda_install.py PREFIX SPEC...`. Runs inside `.venv`, which has py-rattler."""

from __future__ import annotations

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    # py-rattler's threads may still touch Python objects, and then crash an ordinary shutdown.
    os._exit(0)
