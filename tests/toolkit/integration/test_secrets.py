import os
from pathlib import Path

import pytest

from cilab.secret_scan import made_up_key
from instructor.answers import solution, write_lab

from .conftest import publish, shell


@pytest.fixture
def repo(lab):
    publish(write_lab(lab, solution()))
    return lab


def leak(message="Leak"):
    Path("notes.txt").write_text(f"connect with {made_up_key(2)} please\n")
    shell(f"git add -A && git commit -qm {message}")


def test_a_deleted_key_is_found_until_its_fingerprint_is_recorded(repo, cilab):
    assert cilab("secrets").code == 0
    leak()
    shell("git rm -q notes.txt && git commit -qm Hide")
    found = cilab("secrets")
    assert found.code == 1 and made_up_key(2)[5:] not in found.out + str(found.data)
    Path(".gitleaksignore").write_text(found.data["leaks"][0]["Fingerprint"])
    assert cilab("secrets").code == 0


def test_a_key_on_a_side_branch_leaves_main_green_but_one_in_a_merge_does_not(repo, cilab):
    shell("git switch -qc side")
    leak()
    shell("git switch -q main")
    assert cilab("secrets").code == 0
    shell(
        "git switch -qc other && git commit -q --allow-empty -m x && git switch -q main && git merge --no-ff --no-commit other"
    )
    leak("Merge")
    assert cilab("secrets").code == 1


@pytest.mark.parametrize(
    "spoil, said",
    [
        ("git commit -q --allow-empty -m x && git rev-parse HEAD > .git/shallow", "shallow"),
        ("rm -rf .git && git init -q", "scan"),
        ("rm .gitleaks.toml", "planted"),
    ],
)
def test_a_scan_that_could_not_see_everything_is_red(repo, cilab, spoil, said):
    shell(spoil)
    done = cilab("secrets")
    assert done.code == 2 and said in done.err


def test_a_gitleaks_that_logs_an_error_and_exits_0_is_not_believed(
    repo, cilab, tmp_path, monkeypatch
):
    real = shell("command -v gitleaks").stdout.strip()
    script = f'#!/bin/sh\n[ "$1" = git ] || exec {real} "$@"\necho "ERR git failed; 1 commits scanned" >&2\n'
    (write_lab(tmp_path / "bin", {"gitleaks": script}) / "gitleaks").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert cilab("secrets").code == 2


@pytest.mark.parametrize(
    "encoding, setting",
    [
        ("utf-16", "true"),
        ("utf-8", "echo '*.txt -diff' > .gitattributes"),
        ("utf-8", "git config log.showRoot false && git config color.ui always"),
    ],
)
def test_neither_an_encoding_nor_a_git_setting_hides_a_key(lab, cilab, encoding, setting):
    Path("notes.txt").write_text(f"use {made_up_key(2)}\n", encoding=encoding)
    shell(f"git init -q && {setting} && git add -A && git commit -qm Start")
    assert cilab("secrets").code == 1
