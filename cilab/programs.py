"""Finds the programs that the lab runs, and installs their makers' releases."""

import os
import shutil
import sysconfig
from pathlib import Path

import msgspec

from cilab import files
from cilab.errors import LabError

STORE_VARIABLE, BIN_VARIABLE = "CILAB_PROGRAM_STORE", "CILAB_BIN"
MAX_PROGRAM_BYTES = 500 * files.MB
SETUP_ADVICE = "Run: cilab setup"
# Looked up now, because sysconfig gives wrong answers if two threads are the first to use it.
_BESIDE_PYTHON = Path(sysconfig.get_path("scripts"))


class Release(msgspec.Struct):
    url: str  # with {} for the platform's name
    builds: dict[str, tuple[str, str]]  # by platform: the maker's name for it, and the SHA-256


RELEASES = {
    "gitleaks": Release(
        "https://github.com/gitleaks/gitleaks/releases/download/v8.30.1/gitleaks_8.30.1_{}.tar.gz",
        {
            "Linux x86_64": (
                "linux_x64",
                "551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb",
            ),
            "Linux aarch64": (
                "linux_arm64",
                "e4a487ee7ccd7d3a7f7ec08657610aa3606637dab924210b3aee62570fb4b080",
            ),
            "Darwin arm64": (
                "darwin_arm64",
                "b40ab0ae55c505963e365f271a8d3846efbc170aa17f2607f13df610a9aeb6a5",
            ),
            "Darwin x86_64": (
                "darwin_x64",
                "dfe101a4db2255fc85120ac7f3d25e4342c3c20cf749f2c20a18081af1952709",
            ),
        },
    ),
    "act": Release(
        "https://github.com/nektos/act/releases/download/v0.2.89/act_{}.tar.gz",
        {
            "Linux x86_64": (
                "Linux_x86_64",
                "0191d6f1f3b716b5c55820032605d05fc3c1cdbf581ebeff655019e5dd1524c0",
            ),
            "Linux aarch64": (
                "Linux_arm64",
                "daa8679ba9615a74d2d0cec321dc593f21948a2a11bb65862b063d8b930f4bcb",
            ),
            "Darwin arm64": (
                "Darwin_arm64",
                "48ae218af96725f7635a66de2b87e1e346893b02add0f16b92f560296b2151fc",
            ),
            "Darwin x86_64": (
                "Darwin_x86_64",
                "41b31488e7c254baec31cce12c7dade3e35973b8a31b9486206ad43f233d814e",
            ),
        },
    ),
    "actionlint": Release(
        "https://github.com/rhysd/actionlint/releases/download/v1.7.12/actionlint_1.7.12_{}.tar.gz",
        {
            "Linux x86_64": (
                "linux_amd64",
                "8aca8db96f1b94770f1b0d72b6dddcb1ebb8123cb3712530b08cc387b349a3d8",
            ),
            "Linux aarch64": (
                "linux_arm64",
                "325e971b6ba9bfa504672e29be93c24981eeb1c07576d730e9f7c8805afff0c6",
            ),
            "Darwin arm64": (
                "darwin_arm64",
                "aba9ced2dee8d27fecca3dc7feb1a7f9a52caefa1eb46f3271ea66b6e0e6953f",
            ),
            "Darwin x86_64": (
                "darwin_amd64",
                "5b44c3bc2255115c9b69e30efc0fecdf498fdb63c5d58e17084fd5f16324c644",
            ),
        },
    ),
}


class MissingProgram(LabError):
    pass


def _folders() -> list[Path]:
    """Where programs may be installed, best first."""
    if chosen := os.environ.get(BIN_VARIABLE):
        return [Path(chosen)]
    return [_BESIDE_PYTHON, Path.home() / ".local/bin"]


def find(name: str) -> Path | None:
    """Returns where a program is: on PATH, or where `cilab setup` puts it."""
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, _folders())])
    found = shutil.which(name, path=path)
    return Path(found).absolute() if found else None


def require(name: str) -> Path:
    if found := find(name):
        return found
    remedy = f"Run: cilab setup {name}" if name in RELEASES else "Install it first."
    raise MissingProgram(f"{name} is not installed. {remedy}")


def install(name: str) -> Path:
    """Installs a program from its maker's release, or from the store, and returns its path."""
    folders = _folders()
    target = next((folder for folder in folders if os.access(folder, os.W_OK)), folders[-1]) / name
    if store := os.environ.get(STORE_VARIABLE):
        program = files.read_bytes(Path(store) / name, MAX_PROGRAM_BYTES)
    else:
        program = _download(name, RELEASES[name])
    files.write(target, program, durable=not store)
    target.chmod(0o755)
    return target


def _download(name: str, release: Release) -> bytes:
    import hashlib
    import io
    import platform
    import tarfile

    import requests

    machine = f"{platform.system()} {platform.machine()}"
    if machine not in release.builds:
        raise LabError(
            f"cilab knows no release of {name} for {machine}. "
            "Use a Codespace, or install it yourself."
        )
    build, checksum = release.builds[machine]
    url = release.url.format(build)
    try:
        response = requests.get(url, timeout=60)
        response.raise_for_status()
    except requests.RequestException as error:
        raise LabError(
            f"Cannot download {url} ({type(error).__name__}). Check the network."
        ) from None
    if hashlib.sha256(response.content).hexdigest() != checksum:
        raise LabError(
            f"{url} does not match its checksum, so it was not installed. Try again later."
        )
    with tarfile.open(fileobj=io.BytesIO(response.content)) as archive:
        member = archive.extractfile(name)
        assert member is not None  # the checksum fixes what the archive holds
        return member.read()
