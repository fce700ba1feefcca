# /// script
# requires-python = ">=3.11"
# dependencies = ["distlib", "markdown-it-py", "pillow", "py-rattler>=0.30,<0.31"]
# ///
"""Build the Windows installer, on Linux: `uv run addin/installer/build.py [FOLDER]`.

It needs uv and makensis, and writes neuralyst-xl-VERSION-setup.exe into FOLDER, or into dist.
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib import metadata, resources
from pathlib import Path

from manual import write_manual
from PIL import Image
from windows_python import PACKAGES, PYTHON_VERSION, ROOT, install_product, install_python

HERE = Path(__file__).resolve().parent

# xlwings PRO and its compiled reader are not free for commercial use.
NOT_FREE = ["xlwings/pro", "xlwings/xlwingslib*", "xlwings/js", "xlwings/html", "xlwings/addin"]
UNUSED_PACKAGES = ["bin", "adodbapi", "isapi", "pythonwin", "PyWin32.chm", "*/tests", "*/*/tests"]
UNUSED_PACKAGES += ["onnx/test", "onnx/backend", "win32/Demos", "win32/test", "win32com/test"]
UNUSED_IN_PYTHON = ["conda-meta", "include", "libs", "Scripts", "Tools", "Library/include", "Library/share"]
UNUSED_IN_PYTHON += ["Lib/test", "Lib/idlelib", "Lib/ensurepip", "Lib/turtledemo", "Library/bin/*.exe"]
UNUSED_IN_PYTHON += ["**/__pycache__", "**/*.pdb", "**/*.lib", "**/*.a", "**/direct_url.json"]
UNUSED_IN_PYTHON += ["etc", "share", "CACHEDIR.TAG"]


def delete(folder: Path, patterns: list[str]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def add_python(python: Path, licences: Path) -> list[str]:
    """Python and Tk. Returns a line for each part, with its licence."""
    install_python(python)
    lines = []
    for record in sorted((python / "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        texts = Path(package["link"]["source"], "info", "licenses")
        if texts.is_dir():
            shutil.copytree(texts, licences / package["name"])
        lines.append(f"{package['name']} {package['version']}: {package.get('license', '')}")
    # With this file, Python ignores the environment and any packages of the user's own.
    search_path = python / f"python{PYTHON_VERSION.replace('.', '')}._pth"
    search_path.write_text(".\nDLLs\nLib\nimport site\n", encoding="ascii")
    return lines


def add_packages(python: Path, licences: Path) -> list[str]:
    """The product and what it needs. Returns a line for each package, with its licence."""
    install_product(python, "onnx")
    packages = python / PACKAGES
    delete(packages, [*NOT_FREE, *UNUSED_PACKAGES, "xlwings-*/licenses/LICENSE_PRO.txt"])
    lines = []
    for package in sorted(metadata.distributions(path=[str(packages)]), key=lambda found: found.name.lower()):
        for file in package.files or ():
            is_licence = file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
            if is_licence and file.suffix != ".py" and (packages / file).is_file():
                copy = licences / package.name / "-".join(file.parts[1:])
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(packages / file, copy)
        if not (licences / package.name).is_dir():
            raise SystemExit(f"{package.name} carries no licence, so it cannot be shipped.")
        lines.append(f"{package.name} {package.version}: {name_licence(package.metadata)}")
    return lines


def name_licence(fields: metadata.PackageMetadata) -> str:
    classifiers = [line for line in fields.get_all("Classifier") or () if line.startswith("License ::")]
    named = fields.get("License-Expression") or ", ".join(line.split(" :: ")[-1] for line in classifiers)
    return named or fields.get("License", "").partition("\n")[0] or "see its folder"


def add_command(path: Path, licences: Path) -> None:
    """neuralyst.exe: the launcher that pip would make, but finding Python from its own folder."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from neuralyst_xl.cli import main\nmain()\n")
    launcher = (resources.files("distlib") / "t64.exe").read_bytes()
    path.parent.mkdir()
    path.write_bytes(launcher + b"#!<launcher_dir>\\..\\python\\python.exe\n" + script.getvalue())
    licence = next(file for file in metadata.files("distlib") or () if file.name.startswith("LICENSE"))
    (licences / "distlib").mkdir()
    shutil.copy(licence.locate(), licences / "distlib")


def stage(files: Path) -> None:
    """Gather all that is installed."""
    python, licences = files / "python", files / "licences"
    licences.mkdir(parents=True)
    lines = [*add_python(python, licences), *add_packages(python, licences)]
    delete(python, UNUSED_IN_PYTHON)
    add_command(files / "bin" / "neuralyst.exe", licences)
    heading = "This program carries these parts. The folders beside this file hold their licences.\n"
    listing = "\n".join([heading, *lines, "distlib's launcher: PSF-2.0", ""])
    (licences / "README.txt").write_text(listing, encoding="utf-8", newline="\r\n")
    write_manual(ROOT, files / "manual")
    shutil.copy(HERE / "user_path.py", python)
    Image.open(ROOT / "neuralyst_xl" / "ui" / "icon.png").save(files / "neuralyst.ico", bitmap_format="bmp")


def build(folder: Path) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    installer = folder.resolve() / f"neuralyst-xl-{version}-setup.exe"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "files")
        stage(files)
        defined = {"FILES": files, "VERSION": version, "OUTPUT": installer}
        options = [f"-D{name}={value}" for name, value in defined.items()]
        subprocess.run(["makensis", "-V2", *options, HERE / "setup.nsi"], check=True)
    return installer


if __name__ == "__main__":
    built = build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist")
    print(f"{built}: {built.stat().st_size / 1e6:.0f} MB")
