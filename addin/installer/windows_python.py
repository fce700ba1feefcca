# /// script
# requires-python = ">=3.11"
# dependencies = ["py-rattler>=0.30,<0.31"]
# ///
"""Windows' Python with the product in it, gathered on Linux: `uv run windows_python.py FOLDER EXTRA`.

The installer ships this Python, and `.ci/windows` runs the tests on it.
"""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

import rattler

ROOT = Path(__file__).resolve().parents[2]
PYTHON_VERSION = "3.11"  # Python 3.12 aborts under Wine 8, and so could not be tried.
PACKAGES = "Lib/site-packages"

# conda-forge's Tk looks for its scripts where it was unpacked, which is not where it runs.
_FIND_TCL = (
    'import os, sys; os.environ["TCL_LIBRARY"] = os.path.join(sys.prefix, "Library", "lib", "tcl8.6")\n'
)


def install_python(folder: Path) -> None:
    """Python and Tk, from conda-forge."""

    async def install() -> None:
        wanted = [f"python {PYTHON_VERSION}.*"]
        records = await rattler.solve(["conda-forge"], wanted, platforms=["win-64", "noarch"])
        await rattler.install(records, folder, platform=rattler.Subdir("win-64"), show_progress=False)

    asyncio.run(install())
    (folder / PACKAGES / "tcl.pth").write_text(_FIND_TCL, encoding="ascii")


def install_product(folder: Path, extra: str) -> None:
    """The product and what it needs, from PyPI."""
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", scratch, ROOT], check=True)
        wanted = f"{next(Path(scratch).glob('*.whl'))}[{extra}]"
        platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION]
        command = ["uv", "pip", "install", "--quiet", *platform, "--target", folder / PACKAGES, wanted]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    install_python(Path(sys.argv[1]))
    install_product(Path(sys.argv[1]), sys.argv[2])
