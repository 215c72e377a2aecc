"""pip, in a job. A plain install is done here, at once. The real pip does all the rest."""

import os
import sys

from cilab.drills.runner import job, pointers

OTHER_PACKAGES = "Keep to the lab's packages, flake8, pylint, pytest-cov, black and uv"
# pip's options that make no difference to what is installed.
_HARMLESS = (
    *("-q", "-qq", "--quiet", "-U", "--upgrade", "--user", "--no-cache-dir", "--no-input"),
    *("--disable-pip-version-check", "--break-system-packages"),
)
_WITH_A_VALUE = {
    **dict.fromkeys(("-r", "--requirement"), "requirements"),
    **dict.fromkeys(("-c", "--constraint"), "constraints"),
    **dict.fromkeys(("-f", "--find-links"), "links"),
    **dict.fromkeys(("-e", "--editable"), "editable"),
}


class _NotPlain(Exception):
    """This install takes the real pip."""


def job_python() -> str:
    """Returns the Python that a job has outside any venv."""
    return job.path("job", "python", "bin", "python")


def give_pip(python: str) -> None:
    """Gives a new environment `pip` and `python -m pip`."""
    library = pointers.site_packages(python)
    drill = job.path("bin", "drill")
    job.write(f"{library}/drill.pth", pointers.HOOK_LINES)
    job.write(
        f"{library}/pip.py",
        f"import os, sys\nos.execl({drill!r}, 'drill', 'pip', sys.executable, *sys.argv[1:])\n",
    )
    for name in ("pip", "pip3"):
        script = f'#!/bin/sh\nexec "{drill}" pip "{python}" "$@"\n'
        job.write(os.path.join(os.path.dirname(python), name), script)


def python_is_too_old() -> bool:
    """Says whether the job asked for a Python that cilab refuses."""
    return job.read("job", "python-version").split(".")[1:2] in (["8"], ["9"], ["10"])


def pip(arguments: list[str]) -> int:
    python, *arguments = arguments
    if arguments[:1] == ["install"]:
        try:
            _PlainInstall(python).run(arguments[1:])
            return 0
        except _NotPlain:
            pass
    return _real_pip(python, arguments)


def _real_pip(python: str, arguments: list[str]) -> int:
    packages, _ = pointers.load_catalogue()
    if "real-pip" not in packages:
        job.needs_setup("pip")
    fill_in_toolkit()
    runner = os.path.join(packages["real-pip"]["modules"][0], "__pip-runner__.py")
    code = job.run(python, runner, *(word for word in arguments if word != "--user"))
    if code == 1 and {"install", "download", "wheel"} & set(arguments):  # misuse gives 2
        job.cannot_give(f"all that `pip {' '.join(arguments)}` asks for", OTHER_PACKAGES)
    return code


def fill_in_toolkit() -> None:
    """Makes the lab's wheel real. The drill's repo holds an empty file in its place."""
    if python_is_too_old():
        job.cannot_give("a Python older than 3.11", 'cilab needs 3.11 or later, so use "3.12"')
    cilab = pointers.load_catalogue()[0]["cilab"]
    name = pointers.wheel_name(cilab, cilab["versions"][0])
    for folder, _, names in os.walk(os.environ["GITHUB_WORKSPACE"]):
        if name in names:
            with open(os.path.join(folder, name), "wb") as file:
                file.write(pointers.wheel(cilab, cilab["versions"][0]))


def build_project(arguments: list[str]) -> int:
    """Writes the wheel of the project in the working folder, and prints its name."""
    import tomllib

    with open("pyproject.toml", "rb") as file:
        project = tomllib.load(file).get("project", {})
    if project.get("name") != "cilab":
        job.cannot_give("a build of your own project", "Install from requirements.txt")
    extras = project.get("optional-dependencies", {})
    package = pointers.load_catalogue()[0]["cilab"] | {"extras": list(extras)}
    package["requires"] = project.get("dependencies", []) + [
        f"{name}; extra == '{extra}'" for extra, names in extras.items() for name in names
    ]
    version = project.get("version", package["versions"][0])
    with open(os.path.join(arguments[0], pointers.wheel_name(package, version)), "wb") as file:
        file.write(pointers.wheel(package, version))
    print(pointers.wheel_name(package, version))
    return 0


class _PlainInstall:
    """An install of names and exact versions that are on offer, into an environment."""

    def __init__(self, python: str) -> None:
        self._python = python
        self._packages, _ = pointers.load_catalogue()
        self._wanted: list[str] = []
        self._versions: dict[str, str] = {}
        self._can_find_cilab = self._is_installed("cilab")

    def run(self, arguments: list[str]) -> None:
        self._read(arguments, "", is_constraint=False)
        if not self._wanted:
            raise _NotPlain
        if "cilab" in self._wanted:
            self._require_cilab()
        for key in self._wanted:  # which grows as it is read
            package = self._packages[key]
            self._wanted += [name for name in package["requires"] if name not in self._wanted]
        new = [key for key in dict.fromkeys(self._wanted) if not self._is_installed(key)]
        for key in new:
            version = self._versions.get(key, self._packages[key]["versions"][0])
            pointers.install(self._packages[key], version, self._python)
        print("Successfully installed", *new)

    def _require_cilab(self) -> None:
        if not self._can_find_cilab:
            sys.exit("ERROR: cilab is not published. Use: pip install -r requirements.txt")
        if python_is_too_old():
            version = job.read("job", "python-version")
            sys.exit(f"ERROR: cilab needs Python 3.11 or later, and this job has {version}.")

    def _is_installed(self, key: str) -> bool:
        return os.path.exists(f"{pointers.site_packages(self._python)}/{key}.pth")

    def _read(self, arguments: list[str], folder: str, *, is_constraint: bool) -> None:
        words = iter(arguments)
        for word in words:
            if word in _WITH_A_VALUE:
                self._read_option(_WITH_A_VALUE[word], next(words, ""), folder)
            elif word.startswith("."):
                self._read_option("editable", word, folder)
            elif word not in _HARMLESS:
                self._read_requirement(word, is_constraint)

    def _read_option(self, kind: str, value: str, folder: str) -> None:
        path = os.path.join(folder, value)
        if kind == "links":
            if not os.path.isdir(path):
                raise _NotPlain
            self._can_find_cilab |= any(name.startswith("cilab-") for name in os.listdir(path))
        elif kind == "editable":  # unlike the others, it is found from the working folder
            self._read_project(value)
        elif not os.path.isfile(path):
            sys.exit(f"ERROR: Could not open requirements file: {path} is not in this folder.")
        else:
            with open(path, encoding="utf-8", errors="replace") as file:
                words = [word for line in file for word in line.partition("#")[0].split()]
            self._read(words, os.path.dirname(path), is_constraint=kind == "constraints")

    def _read_project(self, folder: str) -> None:
        if "[" in folder or not os.path.isdir(folder):
            raise _NotPlain
        if not os.path.isfile(f"{folder}/pyproject.toml"):
            sys.exit(f"ERROR: {folder} is not a Python project: it has no pyproject.toml.")
        with open(f"{folder}/pyproject.toml", encoding="utf-8", errors="replace") as file:
            if '\nname = "cilab"\n' not in file.read():
                raise _NotPlain
        self._wanted.append("cilab")
        self._can_find_cilab = True

    def _read_requirement(self, word: str, is_constraint: bool) -> None:
        name, _, version = word.partition("==")
        key = pointers.key_of(name)
        if word.endswith(".txt"):
            sys.exit(f"ERROR: pip took {word} for the name of a package. Put -r before it.")
        if key not in self._packages:
            if is_constraint and key.replace("-", "").isalnum():
                return
            raise _NotPlain
        if version:
            is_on_offer = version in self._packages[key]["versions"]
            if not is_on_offer or self._versions.setdefault(key, version) != version:
                raise _NotPlain
        if not is_constraint:
            self._wanted.append(key)
