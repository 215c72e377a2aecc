"""Lists the packages that a job can install: cilab, the lab's own, and the tools."""

import re
import threading
import tomllib
from functools import cache
from pathlib import Path

import msgspec

from cilab import __version__
from cilab.drills import tools
from cilab.drills.protocol import Package
from cilab.drills.runner.pointers import key_of
from cilab.release import PACKAGE
from cilab.sandbox.bubblewrap import library_folders

_LABS = ("flask", "pytest", "requests", "ruff")
# Installing these changes nothing that a drill runs.
_EMPTY = {
    "google-generativeai": "0.8.6",
    "hatchling": "1.33.0",
    "pip": tools.TOOLS["pip"],
    "setuptools": "80.9.0",
    "wheel": "0.45.1",
}
# Releases that a workflow may pin, for which the version here stands in. Each is the last of its
# series, and stands for the earlier patches too.
_OLDER_RELEASES = {
    "black": "24.3.0 24.4.2 24.8.0 24.10.0 25.1.0 25.9.0 25.11.0 25.12.0 26.1.0 26.3.1 26.5.1",
    "flake8": "6.0.0 6.1.0 7.0.0 7.1.2 7.2.0 7.3.0 7.4.1",
    "pylint": "3.0.4 3.1.1 3.2.7 3.3.9 4.0.10",
    "pytest": "7.4.4 8.0.2 8.2.2 8.3.5 8.4.2 9.0.3 9.1.1",
    "pytest-cov": "4.1.0 5.0.0 6.0.0 6.1.1 6.2.1 6.3.0 7.0.0",
    "ruff": "0.1.15 0.2.2 0.3.7 0.4.10 0.5.7 0.6.9 0.7.4 0.8.6 0.9.10 0.11.13 0.12.5 0.13.3 "
    "0.14.14 0.15.22 0.16.10 0.17.8",
}
_CILAB_COMMAND = "[console_scripts]\ncilab = cilab.cli:program\n"
_lock = threading.Lock()


def on_offer(starter: dict[str, str]) -> dict[str, Package]:
    """Returns the packages by key. Each stands for the version that the starter pins, too."""
    listing = starter.get("requirements.txt", "") + "\n" + starter.get("constraints.txt", "")
    pins = {key_of(name): pin for name, pin in re.findall(r"(?m)^([\w.-]+)==([\w.+]+)", listing)}
    with _lock:
        installed = _installed(str(tools.folder()), tools.are_installed())
    offered = {}
    for key, package in installed.items():
        usual = pins.get(key, package.versions[0])
        versions = list(dict.fromkeys([usual, *package.versions, *_older_releases(key)]))
        offered[key] = msgspec.structs.replace(package, versions=versions)
    return offered


def toolkit_wheel(starter: dict[str, str]) -> str | None:
    """Returns the path of the wheel from which a student copy installs cilab, if it has one."""
    requirements = starter.get("requirements.txt", "")
    folder = re.search(r"(?m)^--find-links[ =](\S+)", requirements)
    version = re.search(r"(?m)^cilab==(\S+)", requirements)
    if folder and version:
        return f"{folder[1]}/cilab-{version[1]}-py3-none-any.whl"
    return None


def _older_releases(key: str) -> list[str]:
    versions = []
    for last in _OLDER_RELEASES.get(key, "").split():
        series, _, last_patch = last.rpartition(".")
        versions += [f"{series}.{patch}" for patch in range(int(last_patch) + 1)]
    return versions


@cache
def _installed(tools_folder: str, has_tools: bool) -> dict[str, Package]:
    folders = library_folders()
    cilab = Package("cilab", [__version__], _cilab_requires(), [str(PACKAGE)], _CILAB_COMMAND)
    found = {key: Package(key, [version]) for key, version in _EMPTY.items()} | {"cilab": cilab}
    wanted = [*_LABS, *cilab.requires]
    if has_tools:
        folders.append(tools_folder)
        wanted += tools.TOOLS
        found["real-pip"] = Package("real-pip", ["0"], modules=[f"{tools_folder}/pip"])

    infos = _info_folders(folders, tools_folder)
    for key in wanted:  # which grows as it is read
        if key not in found and key in infos:
            found[key] = _read_package(infos[key])
            wanted += found[key].requires
    for package in found.values():  # the rest are for other systems
        package.requires = [key for key in package.requires if key in found]
    return found


def _info_folders(folders: list[str], tools_folder: str) -> dict[str, Path]:
    """A tool is always the one that `cilab setup` installed, whatever else this Python has."""
    infos: dict[str, Path] = {}
    for folder in folders:
        for info in sorted(Path(folder).glob("*.dist-info")):
            key = key_of(info.name.partition("-")[0])
            if key not in tools.TOOLS or folder == tools_folder:
                infos.setdefault(key, info)
    return infos


def _read_package(info: Path) -> Package:
    """Reads a package's own records. Importing importlib.metadata would take longer."""
    headers = _text(info / "METADATA").partition("\n\n")[0]
    name, version = (
        re.findall(rf"(?m)^{field}: (\S+)", headers)[0] for field in ("Name", "Version")
    )
    paths = _text(info / "RECORD").splitlines()
    tops = {re.split("[/,]", path, maxsplit=1)[0] for path in paths} - {"..", "", info.name}
    return Package(
        name,
        [version],
        _keys(re.findall(r"(?m)^Requires-Dist: (.*)", headers)),
        [str(info.parent / top) for top in sorted(tops)],
        _text(info / "entry_points.txt"),
    )


def _cilab_requires() -> list[str]:
    """In a checkout, the project file is newer than what pip last recorded."""
    project = PACKAGE.parent / "pyproject.toml"
    if project.is_file() and PACKAGE.parent.name not in ("site-packages", "dist-packages"):
        return _keys(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"])
    return _read_package(max(PACKAGE.parent.glob("cilab-*.dist-info"))).requires


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def _keys(requirements: list[str]) -> list[str]:
    """Returns the keys of the requirements that do not belong to an extra."""
    always = [line for line in requirements if not re.search(r"\bextra ?==", line)]
    return [key_of(re.split(r"[^\w.-]", line, maxsplit=1)[0]) for line in always]
