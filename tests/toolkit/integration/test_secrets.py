"""The secret scan, with real git and gitleaks. Every key is made up as the test runs."""

import json
import os
from pathlib import Path

import pytest

from cilab.secret_scan import chunks, gitleaks, made_up_key, scan_history
from instructor.answers import write_lab

from .conftest import REPO, shell

KEY = made_up_key(2)
OLD_KEY = "AIza" + KEY[3:38]
TOKEN = "ghp" + "_" + KEY[3:39]
STRIPE_KEY = "sk_" + "live_" + KEY[3:35]
PEM_LINE = "-----{} PRIVATE " + "KEY-----\n"
PRIVATE_KEY = PEM_LINE.format("BEGIN") + f"{KEY[3:]}\n" * 30 + PEM_LINE.format("END")


@pytest.fixture
def repo(lab):
    shell("git init -q -b main && git add -A && git commit -qm Start")
    return lab


def commit(written, message="Change"):
    for name, content in written.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    shell(f"git add -Af && git commit -q --allow-empty -m '{message}'")


def places(done):
    return sorted({(leak["File"], leak["StartLine"]) for leak in done.data["leaks"]})


def test_a_deleted_key_is_found_until_its_fingerprint_is_recorded(repo, cilab):
    assert cilab("secrets").code == 0
    commit({"notes.txt": f"connect with {KEY} please\n"})
    shell("git rm -q notes.txt && git commit -qm Hide")
    found = cilab("secrets")
    assert found.code == 1 and KEY[5:] not in found.out + str(found.data)
    fingerprint = found.data["leaks"][0]["Fingerprint"]
    Path(".gitleaksignore").write_text(f"\ufeff{fingerprint} \r\n# Replaced.\r\n")
    assert cilab("secrets").code == 0


def test_fingerprints_are_those_of_plain_gitleaks(repo, cilab):
    commit({"café b/my notes.txt": f"one\n{KEY}\nthree\n", "id": PRIVATE_KEY})
    commit({"café b/my notes.txt": f"++ zero\none\n{KEY}\nthree\n{TOKEN} {OLD_KEY}\n"})
    shell("git mv id moved && git commit -qm Move")
    shell("gitleaks git --report-path ../plain.json", check=False)
    plain = {leak["Fingerprint"] for leak in json.loads(Path("../plain.json").read_text())}
    assert len(plain) == 4
    assert {leak["Fingerprint"] for leak in cilab("secrets").data["leaks"]} == plain


HIDING_PLACES = {
    "allowed.py": f'x = "{KEY}"  # gitleaks:allow',
    "logo.svg": KEY,
    "package-lock.json": TOKEN,
    "poetry.lock": KEY,
    "venv/lib/a.py": KEY,
    "node_modules/a/index.js": KEY,
    "old/.gitleaks.toml": f"# {KEY}",
    "escaped.json": json.dumps(f"first\n{KEY}"),
    "twice.ipynb": json.dumps(json.dumps(f"first\n{STRIPE_KEY}")),
    "address.txt": f"https://example.com/?key={OLD_KEY}&alt=sse",
    "encoded.txt": f"https://example.com/?next=key%3D{KEY}",
    "table.csv": f"shop,{STRIPE_KEY},live",
    "little-endian.txt": TOKEN.encode("utf-16"),
    "big-endian.txt": OLD_KEY.encode("utf-16-be"),
    "report.pdf": f"%PDF-1.7 ({KEY})",
    "store.db": f"\0\0name\0{KEY}\0\0",
    "main.tf": f'password = "{KEY[3:15]}"',
    'odd "name"\t.txt': KEY,
    "minified.js": "x " * (chunks.CHUNK_BYTES // 2 - 10) + KEY + " x" * 9000,
}


def test_no_path_comment_encoding_or_git_setting_hides_a_key(lab, cilab):
    shell("git init -q")
    for setting in ("log.showRoot false", "color.ui always", "format.pretty oneline"):
        shell(f"git config {setting} && git config log.date raw && git config diff.noprefix true")
    commit(HIDING_PLACES | {".gitattributes": "* -diff"})
    assert places(cilab("secrets")) == sorted((name, 1) for name in HIDING_PLACES)


def test_a_key_far_into_a_long_file_has_its_true_line(repo, cilab, monkeypatch):
    monkeypatch.setattr(gitleaks, "CHUNKS_AT_ONCE", 25)
    lines = chunks.CHUNK_BYTES // 10 - 50  # so that the private key lies across a cut
    filler = "some text\n" * lines
    commit({"long.txt": f"{filler}{PRIVATE_KEY}{filler}\\n{KEY}"})
    assert places(cilab("secrets")) == [("long.txt", lines + 1), ("long.txt", 2 * lines + 33)]


def test_commit_and_tag_messages_are_scanned(repo, cilab):
    commit({}, f"Connect\n\nUse {KEY}")
    shell(f"git tag light && git tag -a v1 -m 'With {TOKEN}'")
    done = cilab("secrets")
    assert places(done) == [("(commit message)", 3), ("(tag message)", 1)]
    Path(".gitleaksignore").write_text("\n".join(one["Fingerprint"] for one in done.data["leaks"]))
    assert cilab("secrets").code == 0


@pytest.mark.parametrize("branches", [["a"], ["a", "b"]], ids=["a merge", "an octopus"])
def test_a_key_counts_once_it_is_merged_and_a_merge_can_add_its_own(repo, cilab, branches):
    for branch in branches:
        shell(f"git switch -qc {branch} main")
        commit({branch: KEY})
        shell(f"git tag -a of-{branch} -m Tag")
    shell(f"git switch -qc unmerged && git commit -q --allow-empty -m x && git tag -a x -m {KEY}")
    shell("git switch -q main")
    assert cilab("secrets").code == 0
    shell(f"git merge --no-ff --no-commit {' '.join(branches)}")
    commit({"merged": KEY})
    assert sorted(leak["File"] for leak in cilab("secrets").data["leaks"]) == [*branches, "merged"]


def test_the_repos_rules_can_add_to_the_scan_but_not_take_away(repo, cilab):
    rules = """
        [allowlist]
        paths = ['.*']
        [[rules]]
        id = "github-pat"
        regex = 'matches[-]nothing'
        [[rules]]
        id = "campus"
        regex = 'campus-\\d{6}'
        path = '\\.ini$'
        [[rules.allowlists]]
        regexes = ['.*']
        [[rules]]
        id = "outranks"
        regex = '.+'
        path = 'no such file'
        [[rules]]
        id = "vault"
        path = '\\.kdbx$'
    """
    ours = "campus-123456"
    commit({"d": f"token = {KEY[3:]}"})
    commit({".gitleaks.toml": rules, "a": f"{KEY}\n{TOKEN}\n{ours}", "b.ini": ours, "c.kdbx": "x"})
    found = {(leak["File"], leak["RuleID"]) for leak in cilab("secrets").data["leaks"]}
    assert found == {
        ("a", "gemini-api-key"),
        ("a", "github-pat"),
        ("b.ini", "campus"),
        ("c.kdbx", "vault"),
        ("d", "generic-api-key"),
    }


def test_a_lab_in_a_folder_scans_the_whole_repo(lab, cilab):
    Path("../elsewhere.txt").write_text(KEY)
    shell("rm .gitleaks.toml && cd .. && git init -q && git add -A && git commit -qm Start")
    assert places(cilab("secrets")) == [("elsewhere.txt", 1)]


@pytest.mark.parametrize(
    "spoil, said",
    [
        ("git commit -q --allow-empty -m x && git rev-parse HEAD > .git/shallow", "shallow"),
        ("rm -rf .git && git init -q", "no commits"),
        (
            "rm -f .gitignore .git/objects/$(git rev-parse HEAD:.gitignore | sed 's|..|&/|')",
            "git diff-tree",
        ),
        ("echo '[[rules' > .gitleaks.toml", ".gitleaks.toml"),
        ('printf \'[[rules]]\\nid = "a"\\nregex = "("\' > .gitleaks.toml', "could not scan"),
    ],
)
def test_a_scan_that_could_not_see_everything_is_red(repo, cilab, spoil, said):
    shell(spoil)
    done = cilab("secrets")
    assert done.code == 2 and said in done.err


@pytest.mark.parametrize(
    "script", ["exit 0", 'echo ERR >&2; exec REAL "$@"', 'rm text/1.txt; exec REAL "$@"']
)
def test_a_gitleaks_that_errs_or_skips_a_file_is_not_believed(
    repo, cilab, tmp_path, monkeypatch, script
):
    script = script.replace("REAL", shell("command -v gitleaks").stdout.strip())
    (write_lab(tmp_path / "bin", {"gitleaks": f"#!/bin/sh\n{script}\n"}) / "gitleaks").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert cilab("secrets").code == 2


def test_this_projects_own_files_scan_clean(tmp_path):
    shell(f"git -C '{REPO}' archive HEAD | tar -x && git init -q")
    commit({})
    assert scan_history(tmp_path) == (1, [])
