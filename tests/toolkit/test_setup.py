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


@pytest.mark.parametrize("name", programs.RELEASES)
def test_each_program_has_a_release_for_each_kind_of_machine(name):
    builds = programs.RELEASES[name].builds
    assert set(builds) == {"Linux x86_64", "Linux aarch64", "Darwin arm64", "Darwin x86_64"}
    assert len({checksum for _, checksum in builds.values() if len(checksum) == 64}) == 4


def test_tools_that_cannot_be_fetched_leave_nothing_behind(cilab, monkeypatch):
    monkeypatch.setenv("CILAB_TOOLS", "kept/tools")
    monkeypatch.setattr("sys.executable", "false")
    done = cilab("setup", "tools")
    assert done.code == 2 and "could not install" in done.err and os.listdir("kept") == []
