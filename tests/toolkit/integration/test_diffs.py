"""Diffs as real git and diff make them, held to what the files really are."""

import subprocess
from pathlib import Path

import pytest

from cilab.errors import LabError
from cilab.review import parse_diff

from .conftest import shell

NAMES = ["Plan b/notes.py", "a/b/x.py", "b c.py", 'café "1".py', "tab\there.py", "x b/y b/x"]
BEFORE = "one\n\n-- dashes\nfour\n"
AFTER = "one\n\n++ pluses\nfour\nno line break"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(files, message="Change"):
    write(files)
    shell(f"git add -A && git commit -qm '{message}'")


def diff_of(command):
    return parse_diff(subprocess.run(command, shell=True, capture_output=True).stdout, "pr.diff")


def added(diff):
    """Each file's added lines, once every line's number has been checked against the file."""
    found = {}
    for file in diff.files:
        lines = [line for hunk in file.hunks for line in hunk if line.mark != "-"]
        real = Path(file.path).read_text().split("\n") if lines else []
        assert all(real[line.number - 1] == line.text for line in lines)
        found[file.path] = [line.text for line in lines if line.mark == "+"]
    return found


@pytest.fixture(autouse=True)
def repo():
    shell("git init -q -b main")


def test_every_style_of_git_diff_gives_the_same_files_and_lines():
    moved = "".join(f"line {n}\n" for n in range(20))
    commit(
        dict.fromkeys(NAMES, BEFORE) | {"gone": "x\n", "old": moved, "same": "y\n", "run": "z\n"}
    )
    shell("git rm -q gone && git mv old 'new b' && git mv same 'same too' && chmod +x run")
    new = {"new b": f"{moved}more\n", "empty file": "", "a logo.png": b"\x89PNG\0\n+\1", "n": "1\n"}
    commit(dict.fromkeys(NAMES, AFTER) | new, "Change\n\n- a point\n+ another")
    expected = dict.fromkeys(NAMES, ["++ pluses", "no line break"])
    expected |= {"gone": [], "new b": ["more"], "n": ["1"]}
    for command in [
        "git diff HEAD~",
        "git diff HEAD~ --no-prefix",
        "git diff HEAD~ --src-prefix=before/it/ --dst-prefix=after/",
        "git -c diff.mnemonicPrefix=true diff HEAD~",
        "git -c core.quotePath=false -c diff.suppressBlankEmpty=true diff HEAD~",
        "git diff HEAD~ -U0 --full-index --binary",
        "git diff HEAD~ --text --color=always --stat --summary -p",
        "git diff HEAD~ --raw -p -C --function-context",
        "git show",
        "git format-patch -1 --stdout",
        "git diff HEAD~ | iconv -t utf-16",
    ]:
        diff = diff_of(command)
        assert (added(diff), diff.unread) == (expected, []), command
        assert [path for path, _ in diff.skipped] == ["a logo.png", "empty file", "run", "same too"]
    for style in ("--word-diff", "--stat", "--color-words", "--line-prefix=x"):
        with pytest.raises(LabError, match="well-formed"):
            diff_of(f"git diff HEAD~ {style}")


def test_the_combined_diff_of_a_merge_is_read():
    commit({"my file": "top\nbase\nend\nlast\n", "z": "base\n"})
    shell("git switch -qc side")
    commit({"my file": "top\nside\nend\nlast\n", "z": "side\n"})
    shell("git switch -q main")
    commit({"my file": "top\nmain\nend\nlast\n", "z": "main\n"})
    shell("git merge side", check=False)
    assert "=======" in added(diff_of("git diff"))["my file"]
    assert diff_of("git diff --cached").unread == ["my file", "z"]
    commit({"my file": "top\nboth\nend\n", "z": "both\n"})
    for style in ("", "-c", "-U0", "--combined-all-paths -c"):
        assert added(diff_of(f"git show {style}")) == {"my file": ["both"], "z": ["both"]}, style


def test_source_that_git_calls_binary_is_unread_until_the_diff_shows_it():
    commit({".gitattributes": "hidden.py -diff\n"})
    wide = "flask\r\nrequests\r\n".encode("utf-16")
    commit({"hidden.py": "wipe()\n", "requirements.txt": wide, "tool": bytes(range(256))})
    assert diff_of("git show").unread == ["hidden.py", "requirements.txt", "tool"]
    diff = diff_of("git show --text")
    texts = [line.text for file in diff.files for line in file.hunks[0]]
    assert (texts, diff.unread) == (["wipe()", "flask", "requests", ""], ["tool"])


def test_plain_diff_accounts_for_files_on_one_side_only():
    write({"old/my app.py": BEFORE, "new/my app.py": AFTER, "my app.py": AFTER})
    write({"new/extra.py": "x\n", "new/x.png": b"\0", "old/w.txt": b"a\0", "new/w.txt": b"b\0"})
    diff = diff_of("diff -ru old new")
    assert added(diff) == {"my app.py": ["++ pluses", "no line break"]}
    assert (diff.unread, diff.skipped) == (["new/extra.py", "w.txt"], [("new/x.png", "binary")])
    assert diff_of("diff -ruNa old new").unread == []
