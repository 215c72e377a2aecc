"""Pointer packages: a real package's name, version and commands, and a path to its code.

Installing one takes a millisecond, and its code is already compiled. pip and uv see an ordinary
wheel, so they resolve, list and remove it as they would the original.
"""

import marshal
import os
import sys

from cilab.drills.runner import job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Package = dict[str, Any]  # with the fields of protocol.Package

HOOK_LINES = (
    f"{os.path.join(os.path.dirname(os.path.realpath(__file__)), 'startup')}\nimport drill_hook\n"
)

# Builds the lab's own project for `pip install .`, though its source is not in the drill's repo.
_HATCHLING = """import os, subprocess
def build_wheel(wheel_directory, *_, **__):
    command = [os.environ["DRILL_FOLDER"] + "/bin/drill", "build-project", wheel_directory]
    return subprocess.check_output(command, text=True).strip()
build_editable = build_wheel
"""


def save_catalogue(packages: "dict[str, Package]", needs_setup: list[str]) -> None:
    with open(job.path("catalogue"), "wb") as file:
        marshal.dump((packages, needs_setup), file)  # importing json would cost more than the rest


def load_catalogue() -> "tuple[dict[str, Package], list[str]]":
    """Returns the packages on offer by their keys, and those that `cilab setup` would add."""
    with open(job.path("catalogue"), "rb") as file:
        packages, needs_setup = marshal.loads(file.read())
    return packages, needs_setup


def key_of(name: str) -> str:
    """Returns a package's name as pip compares it."""
    return name.strip().lower().replace("_", "-").replace(".", "-")


def info_folder(package: "Package", version: str) -> str:
    return f"{key_of(package['name']).replace('-', '_')}-{version}.dist-info"


def library_files(package: "Package", version: str) -> dict[str, str]:
    """Returns the files that go into site-packages, apart from RECORD."""
    key, info = key_of(package["name"]), info_folder(package, version)
    metadata = ["Metadata-Version: 2.1", f"Name: {package['name']}", f"Version: {version}"]
    metadata += [f"Provides-Extra: {extra}" for extra in package.get("extras", [])]
    metadata += [f"Requires-Dist: {name}" for name in package["requires"]]
    files = {
        f"{key}.pth": f"{_linked(key, package['modules'])}\n{HOOK_LINES}",
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if package["entry_points"]:
        files[f"{info}/entry_points.txt"] = package["entry_points"]
    if key == "hatchling":
        files["hatchling/build.py"] = _HATCHLING
    return files


def own_scripts(package: "Package") -> dict[str, str]:
    """Returns the commands of a package that are not written in Python."""
    if package["name"] == "ruff":
        return {"ruff": f'#!/bin/sh\nexec "{job.path("installable", "ruff")}" "$@"\n'}
    if package["name"] == "uv":
        return {
            "uv": '#!/bin/sh\nexec drill uv "$@"\n',
            "uvx": '#!/bin/sh\nexec drill uv tool run "$@"\n',
        }
    return {}


def site_packages(python: str) -> str:
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return os.path.join(os.path.dirname(os.path.dirname(python)), "lib", version, "site-packages")


def install(package: "Package", version: str, python: str) -> None:
    """Writes what pip would write for this package's wheel."""
    files = library_files(package, version)
    for name, text in (_python_scripts(package, python) | own_scripts(package)).items():
        files[f"../../../bin/{name}"] = text
    record = f"{info_folder(package, version)}/RECORD"
    files[record] = _record([*files, record])
    for name, text in files.items():
        job.write(os.path.normpath(os.path.join(site_packages(python), name)), text)


def wheel_name(package: "Package", version: str) -> str:
    return info_folder(package, version).replace(".dist-info", "-py3-none-any.whl")


def wheel(package: "Package", version: str) -> bytes:
    import io
    import zipfile

    info = info_folder(package, version)
    files = library_files(package, version)
    for name, text in own_scripts(package).items():
        files[f"{info.removesuffix('.dist-info')}.data/scripts/{name}"] = text
    files[f"{info}/RECORD"] = _record([*files, f"{info}/RECORD"])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, text)
    return packed.getvalue()


def _record(names: list[str]) -> str:
    return "".join(f"{name},,\n" for name in names)


def _linked(key: str, modules: list[str]) -> str:
    """Returns a folder that holds a link to each of a package's modules, and nothing else."""
    folder = job.path("packages", key)
    try:
        os.makedirs(folder)
    except FileExistsError:
        return folder
    for module in modules:
        os.symlink(module, os.path.join(folder, os.path.basename(module)))
    return folder


def _python_scripts(package: "Package", python: str) -> dict[str, str]:
    section = package["entry_points"].partition("[console_scripts]")[2].partition("\n[")[0]
    scripts = {}
    for line in filter(None, section.splitlines()):
        name, _, target = (part.strip() for part in line.partition("="))
        module, _, function = target.partition(" ")[0].partition(":")
        scripts[name] = (
            f"#!{python}\nimport sys\nfrom {module} import {function.partition('.')[0]}\n"
            f"if __name__ == '__main__':\n    sys.exit({function}())\n"
        )
    if package["name"] == "cilab":
        # Nearly every drill installs gitleaks, which needs no Python to be started.
        scripts["cilab"] = (
            '#!/bin/sh\nif [ "$*" = "setup gitleaks" ]; then\n'
            '  exec ln -sf "$CILAB_PROGRAM_STORE/gitleaks" "$CILAB_BIN"\nfi\n'
            f'exec "{python}" -P -m cilab "$@"\n'
        )
    return scripts
