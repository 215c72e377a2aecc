"""What students' work has in common. These are facts for a person to weigh, and cost nothing."""

from collections import defaultdict
from collections.abc import Iterator

from cilab import files, lab
from cilab.cohort.roster import EMAIL, ID, TEAM, USERNAME, first_of, repo_key
from cilab.cohort.rows import VARIANT, Row
from cilab.course.starter import starter_files
from cilab.course.variants import COMMON, tidy_name
from cilab.grading.findings import pasted_comparisons

WRITTEN_FROM_NOTHING = (lab.MY_CI, lab.MY_RUNNER, lab.MY_CHECKS)
SHORTEST_ANSWER = 8  # words; shorter ones are the same by chance
NAMES_SHOWN = 3


def hold_others_variants(rows: list[Row]) -> None:
    """Leave for a person any work whose variant does not bear its own student's name."""
    own_names: dict[str, set[str]] = defaultdict(set)
    owners: dict[str, str] = {}
    for row in rows:
        for name in _names_of(row):
            own_names[row.student.archive].add(name)
            owners[name] = row.student.team or row.student.name
    for row in rows:
        if row.variant is None or row.variant in own_names[row.student.archive]:
            continue
        if row.variant == COMMON:
            facts = "This is the common variant: cilab start was never run."
        elif row.variant in owners:
            facts = f'This is the variant "{row.variant}", which belongs to {owners[row.variant]}.'
        else:
            facts = f'This is the variant "{row.variant}", which is nobody\'s on the roster.'
        row.held[VARIANT] = f"{facts} The repo is {row.student.repo}. Should the work count?"


def _names_of(row: Row) -> set[str]:
    """Whatever this student may fairly have given to cilab start."""
    student = row.student
    names = {student.id, student.name, student.team}
    names |= {student.columns.get(column, "") for column in (*ID, *USERNAME, *EMAIL)}
    for address in (student.repo, row.url):  # GitHub's address is the new one, after a rename
        parts = repo_key(address).split("/")
        names |= {"/".join(parts[-2:]), parts[-1]}
    return set(map(tidy_name, names)) - {COMMON}


def flag(rows: list[Row]) -> None:
    """Tell staff who else has the same answer, code or seed. A team's members are not compared."""
    starter = {_squeezed(starter_files().get(name, "").encode()) for name in WRITTEN_FROM_NOTHING}
    sharers: dict[tuple[str, object], dict[str, str]] = defaultdict(dict)
    features = [list(_features(row, starter)) for row in rows]
    for row, found in zip(rows, features, strict=True):
        for feature in found:
            sharers[feature][row.student.archive] = row.student.team or row.student.name
    for row, found in zip(rows, features, strict=True):
        shared: dict[str, list[str]] = defaultdict(list)
        for feature in found:
            if len(sharers[feature]) > 1:
                shared[_others(sharers[feature], row.student.archive)].append(feature[0])
        row.flags += [f"Same {', '.join(what)} as {who}." for who, what in shared.items()]
        if row.student.team and not first_of(row.student.columns, TEAM):
            row.flags.append("Another student has the same repo, so they are marked as a team.")


def _features(row: Row, starter: set[bytes]) -> Iterator[tuple[str, object]]:
    """Each thing that could be shared: what to call it, and its content."""
    if row.mark is None or row.work is None:
        return
    for item in row.mark.items_of():
        words = item.outcome.answer.casefold().split()
        if len(words) >= SHORTEST_ANSWER:
            yield item.id, " ".join(words)
    for name in WRITTEN_FROM_NOTHING:
        code = _squeezed(row.work.files.get(row.work.either_spelling(name), b""))
        if code and code not in starter:
            yield name.rpartition("/")[2], code
    if row.variant:  # where everyone has the common variant, everyone has its seed
        findings = files.as_text(
            row.work.files.get(lab.FINDINGS, b""), lab.FINDINGS, errors="replace"
        )
        for seed in sorted({line.seed for line in pasted_comparisons(findings)}):
            yield f"seed {seed}", seed


def _squeezed(code: bytes) -> bytes:
    return b" ".join(code.split())


def _others(sharers: dict[str, str], own: str) -> str:
    count = len(sharers) - 1
    if count > NAMES_SHOWN:
        return f"{count:,} others"
    return " and ".join(name for archive, name in sharers.items() if archive != own)
