import hashlib
import io
import os
import platform
import tarfile
from pathlib import Path

import pytest

from cilab import programs

from .servers import FakeModel


@pytest.fixture
def release(monkeypatch, tmp_path):
    """A maker's release on a loopback server, and a machine that lacks the program."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("gitleaks")
        member.size = 7
        archive.addfile(member, io.BytesIO(b"program"))
    with FakeModel() as server:
        server.answers = [(200, packed.getvalue())]
        builds = {
            f"{platform.system()} {platform.machine()}": (
                "here",
                hashlib.sha256(packed.getvalue()).hexdigest(),
            )
        }
        monkeypatch.setitem(
            programs.RELEASES, "gitleaks", programs.Release(server.url + "/{}", builds)
        )
        monkeypatch.setenv("PATH", "")
        monkeypatch.setenv("CILAB_BIN", str(tmp_path / "bin"))
        yield server


def test_setup_installs_what_is_missing_and_leaves_what_is_there(release, cilab, monkeypatch):
    monkeypatch.setenv("GITHUB_PATH", "later-steps")
    assert cilab("setup", "gitleaks").code == cilab("setup", "gitleaks").code == 0
    assert Path("bin/gitleaks").read_bytes() == b"program" and os.access("bin/gitleaks", os.X_OK)
    assert len(release.requests) == 1
    assert Path("later-steps").read_text() == f"{Path('bin').resolve()}\n"


@pytest.mark.parametrize(
    "answer, message", [((200, b"tampered"), "checksum"), ((404, b""), "Cannot download")]
)
def test_setup_installs_nothing_that_it_cannot_vouch_for(release, cilab, answer, message):
    release.answers = [answer]
    done = cilab("setup", "gitleaks")
    assert done.code == 2 and message in done.err and not Path("bin").exists()
