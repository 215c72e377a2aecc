"""What a job can download: gitleaks' releases, and uv's installer."""

import os
import re

from cilab.drills.names import DOWNLOADED
from cilab.drills.runner import job

# For each minor version of gitleaks 8, its last patch.
_LAST_PATCHES = {18: 4, 19: 3, 20: 1, 21: 4, 22: 1, 23: 3, 24: 3, 25: 1, 26: 0, 27: 2, 28: 0}
_LAST_PATCHES |= {29: 1, 30: 1}
NEWEST = "8.30.1"
RELEASES = "https://github.com/gitleaks/gitleaks/releases"
# Before 8.19, gitleaks had only `detect` and `protect`.
_OLD_COMMANDS = """case $1 in git | dir | stdin)
  echo "Error: unknown command \\"$1\\" for this version of gitleaks" >&2; exit 1 ;;
esac
"""
_HOSTS = {"api.github.com": "/github", "github.com": "/web", "astral.sh": "/astral"}


def run_client(name: str, arguments: list[str]) -> int:
    """Runs the real curl or wget, with the hosts that we stand in for pointed at our server."""
    program = os.environ[f"DRILL_{name.upper()}"]
    if not program:
        job.cannot_give(f"{name} on this machine", "Install it, or use: cilab setup gitleaks")
    words = []
    for word in arguments:
        for host, route in _HOSTS.items():
            if word.startswith(f"https://{host}/"):
                word = os.environ["DRILL_SERVER"] + route + word.removeprefix(f"https://{host}")
        words.append("=http" if word == "=https" else word)  # as in --proto =https
    return job.run(program, *words)


def archive_name(version: str) -> str:
    return f"gitleaks_{version}_linux_x64.tar.gz"


def _archive_for_this_machine(version: str) -> str:
    """Returns the name that a script comes to if it asks `uname`."""
    system = os.uname()
    processor = "x64" if system.machine == "x86_64" else "arm64"
    return f"gitleaks_{version}_{system.sysname.lower()}_{processor}.tar.gz"


def is_released(version: str) -> bool:
    parts = re.fullmatch(r"8\.(\d\d)\.(\d)", version)
    return bool(parts and int(parts[2]) <= _LAST_PATCHES.get(int(parts[1]), -1))


def archive(version: str) -> bytes:
    """Returns a release's archive, whose program runs the gitleaks that is here."""
    import gzip
    import io
    import tarfile

    script = "#!/bin/sh\n"
    if version.startswith("8.18."):
        script += _OLD_COMMANDS
    script += 'exec "$DRILL_FOLDER/installable/gitleaks" "$@"\n'
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in {"LICENSE": "", "README.md": "", "gitleaks": script}.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text), 0o755
            member.uid, member.gid = os.getuid(), os.getgid()  # or root's tar fails to hand it over
            tar.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(packed.getvalue(), mtime=0)


def checksum(version: str) -> str:
    import hashlib

    return hashlib.sha256(archive(version)).hexdigest()


def release_file(version: str, name: str) -> bytes | None:
    """Returns a file of a release of gitleaks, or None if the release has no such file."""
    if not is_released(version):
        job.note_unavailable(f"gitleaks {version}", f"Use {NEWEST}, or: cilab setup gitleaks")
        return None
    if name in (archive_name(version), _archive_for_this_machine(version)):
        job.note(DOWNLOADED, version)
        return archive(version)
    if name == f"gitleaks_{version}_checksums.txt":
        return f"{checksum(version)}  {archive_name(version)}\n".encode()
    return None
