"""Parses a unified diff, as git or diff writes it, into one patch for each file."""

import re
from os.path import commonprefix

import msgspec

from cilab.git import unquoted_path

MAX_HEADER = 10_000  # characters: two of the longest paths

_GIT_HEADER = re.compile(r"diff --(git|cc|combined) (.+)")
_DETAIL = re.compile(
    r"(index|(?:dis)?similarity index|(?:old |new |new file |deleted file )?mode"
    r"|(?:rename|copy) (?:from|to)|Binary files|GIT binary patch) ?(.*)"
)
# A merge's hunk has one more @, and one more range, for each further parent.
_HUNK_HEADER = re.compile(r"@@+ ((?:-\d{1,9}(?:,\d{1,20})? )+\+\d{1,9}(?:,\d{1,20})?) @@")
_NO_LINES = str(2**64 - 1)  # how git counts none, in a merge's diff with -U0
_EMPTY_FILE = re.compile(r"0+\.\.(?:e69d|473a)\w*")  # the hash of no bytes, in SHA-1 or SHA-256
_BINARY_PAIR = re.compile(r"Binary files (.+) and (.+) differ")
_SUBMODULE = re.compile(r"Submodule (.+) (?:[0-9a-f]+\.\.|contains )")
_ONLY_NAMED = re.compile(
    r"(?:Only in|\* Unmerged path|Common subdirectories:) (.+)"
    r"|(?:Files|Symbolic links) .+ and (.+) differ"
    r"|File .+ while file (.+) is a .+"
)


class Malformed(ValueError):
    """Its message never quotes the diff, which may hold a secret."""


class Line(msgspec.Struct, gc=False):
    mark: str  # "+", "-" or " "
    number: int  # in the new file; for a removed line, in the old one
    text: str


class Patch(msgspec.Struct):
    path: str
    hunks: list[list[Line]] = []
    renamed: bool = False
    deleted: bool = False
    submodule: bool = False
    lines_withheld: bool = False  # the file has changed, but the diff does not show how


def parse_patches(text: str) -> list[Patch]:
    return _Reader(text).patches()


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = text.removesuffix("\n").split("\n")
        self._at = 0

    def patches(self) -> list[Patch]:
        """Lines that belong to no file, such as a commit's message, are passed over."""
        patches = []
        while self._at < len(self._lines):
            if names := self._file_names():
                patches.append(Patch(_path_of(*names), self._hunks()))
                continue
            line = self._lines[self._at][:MAX_HEADER]
            self._at += 1
            if header := _GIT_HEADER.fullmatch(line):
                patches.append(self._git_patch(*header.groups()))
            elif line.startswith("@@"):
                raise Malformed(f"line {self._at} starts a hunk that belongs to no file")
            elif patch := _patch_without_lines(line):
                patches.append(patch)
        return patches

    def _peek(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._lines[at] if at < len(self._lines) else ""

    def _file_names(self) -> tuple[str, str] | None:
        """Take the --- and +++ lines, if they are next. A merge may have a --- for each parent."""
        count = 0
        while count < 100 and self._peek(count).startswith("--- "):
            count += 1
        if not (count and self._peek(count).startswith("+++ ")):
            return None
        old, new = (self._peek(ahead)[4:].partition("\t")[0] for ahead in (0, count))
        self._at += count + 1
        if not self._peek().startswith("@@") and not self._peek().startswith("diff --"):
            raise Malformed(f"no changes follow line {self._at}")
        return unquoted_path(old), unquoted_path(new)

    def _git_patch(self, kind: str, header: str) -> Patch:
        details = {}
        while detail := _DETAIL.fullmatch(self._peek()):
            details[detail[1]] = detail[2]
            self._at += 1
        names = self._file_names()
        new_name = details.get("rename to") or details.get("copy to")
        if new_name or kind != "git":
            path = unquoted_path(new_name or header)
        else:
            path = _path_in_header(header) or (_path_of(*names) if names else header)
        patch = Patch(
            path,
            self._hunks() if names else [],
            renamed=bool(new_name),
            deleted="deleted file mode" in details,
            lines_withheld="Binary files" in details or "GIT binary patch" in details,
        )
        if "index" in details:
            needs_hunks = not (_EMPTY_FILE.fullmatch(details["index"]) or patch.deleted)
        else:
            needs_hunks = not (patch.renamed or "new mode" in details)
        if needs_hunks and not (patch.hunks or patch.lines_withheld or kind != "git"):
            raise Malformed(f"a file's changes are missing after line {self._at}")
        return patch

    def _hunks(self) -> list[list[Line]]:
        hunks = []
        while self._peek().startswith("@@"):
            hunks.append(self._hunk())
            while self._at < len(self._lines) and self._peek()[:1] in ("", "\\", " "):
                self._at += 1
        after = self._peek()
        is_signature = after.strip() in ("--", "---")  # as in a patch made for email
        if after.startswith(("+", "-")) and not (after.startswith("--- ") or is_signature):
            raise Malformed(f"line {self._at + 1} is outside any hunk")
        return hunks

    def _hunk(self) -> list[Line]:
        header = _HUNK_HEADER.match(self._peek())
        self._at += 1
        if not header:
            raise Malformed(f"the hunk's header on line {self._at} cannot be read")
        ranges = [one[1:].partition(",") for one in header[1].replace(_NO_LINES, "0").split()]
        old_number, new_number = int(ranges[0][0]), int(ranges[-1][0])
        *old_counts, new_left = (int(count or 1) for _, _, count in ranges)
        width, old_left, lines = len(old_counts), old_counts[0], []
        # A merge's counts for its parents are not exact, so its removed lines are taken as they come.
        while new_left > 0 or (old_left > 0 if width == 1 else self._is_removed_in_merge(width)):
            marks, text = self._marked_line(width)
            if "-" in marks:
                lines.append(Line("-", old_number, text))
            else:
                lines.append(Line("+" if "+" in marks else " ", new_number, text))
                new_number, new_left = new_number + 1, new_left - 1
            if marks[0] == "-" or (marks[0] == " " and "-" not in marks):
                old_number, old_left = old_number + 1, old_left - 1
        if new_left < 0 or (width == 1 and old_left < 0) or all(one.mark == " " for one in lines):
            raise Malformed(f"the hunk that ends on line {self._at} does not match its header")
        return lines

    def _is_removed_in_merge(self, width: int) -> bool:
        marks = self._peek()[:width]
        return "-" in marks and not marks.strip("- ")

    def _marked_line(self, width: int) -> tuple[str, str]:
        if self._peek().startswith("\\"):  # "\ No newline at end of file"
            self._at += 1
        line = self._peek()
        marks = line[:width].ljust(width)  # editors strip the space from an empty line
        self._at += 1
        if marks.strip("+- ") or self._at > len(self._lines):
            raise Malformed(f"a hunk stops short at line {self._at}")
        return marks, line[width:]


def _patch_without_lines(line: str) -> Patch | None:
    """A file that one line of the diff says has changed."""
    if pair := _BINARY_PAIR.fullmatch(line):
        return Patch(_path_of(*pair.groups()), lines_withheld=True)
    if submodule := _SUBMODULE.match(line):
        return Patch(submodule[1], submodule=True)
    if named := _ONLY_NAMED.fullmatch(line):
        path = named[named.lastindex or 0]
        return Patch(path.replace("/: ", ": ", 1).replace(": ", "/", 1), lines_withheld=True)
    return None


def _path_in_header(both_names: str) -> str:
    """Names can hold spaces, so split where the two halves agree the most."""
    agreed = [
        _shared_ending(unquoted_path(both_names[:at]), unquoted_path(both_names[at + 1 :]))
        for at, character in enumerate(both_names)
        if character == " "
    ]
    return max(agreed, key=len, default="")


def _shared_ending(old: str, new: str) -> str:
    """A file's path is what its two names share, whichever prefixes they have."""
    backwards = [name.split("/")[::-1] for name in (old, new)]
    return "/".join(reversed(commonprefix(backwards)))


def _path_of(old: str, new: str) -> str:
    if new == "/dev/null":
        return old.removeprefix("a/")
    return _shared_ending(old, new) or new.removeprefix("b/")
