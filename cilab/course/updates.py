"""Brings a fix from a template to a copy. A file that has been edited is never replaced."""

import tempfile
import zipfile
from pathlib import Path

import msgspec

from cilab import files, lab
from cilab.course import manifest
from cilab.course.relocation import beside, relocated
from cilab.course.starter import TOOLKIT_PIN, as_texts
from cilab.course.variants import COMMON, VariantRecord, parse_record
from cilab.course.wheel import Wheel
from cilab.errors import LabError
from cilab.git import git
from cilab.release import is_same_rubric

# A student's numbers are measured on these, so they change only all together, and before any work.
_MEASURED = ("evals/", "samples/", "tests/", lab.SUMMARISER, lab.VARIANT)


class Update(msgspec.Struct):
    changed: list[str] = []
    removed: list[str] = []
    kept: list[str] = []  # the template has changed these too


def update(place: lab.Place, source: str) -> Update:
    old_wheel, new_wheel = _wheel_in(place.home), _wheel_from(source)
    old, new = _starter_in(old_wheel, place), _starter_in(new_wheel, place)
    record = parse_record(files.read_text(place.path_of(lab.VARIANT)))
    has_begun = record.name != COMMON or any(
        _text_of(place, name) != text for name, text in old.items() if name.startswith(_MEASURED)
    )
    if has_begun:
        _require_same_lab(record, parse_record(new[lab.VARIANT]))

    result = Update()
    for name in sorted(old.keys() | new.keys()):
        mine = _text_of(place, name)
        if new.get(name) in (old.get(name), mine):
            continue
        is_measured_on = has_begun and name in old and name.startswith(_MEASURED)
        if mine != old.get(name) or is_measured_on:
            result.kept.append(name)
            continue
        if name in new:
            files.write(place.path_of(name), new[name])
            result.changed.append(name)
        else:
            place.path_of(name).unlink()
            result.removed.append(name)
    if _swap_wheel(place, old_wheel, new_wheel):
        result.changed.append(lab.TOOLKIT)
    return result


def _text_of(place: lab.Place, name: str) -> str | None:
    """A file as it would be in the starter, which names no one build of the toolkit."""
    path = place.path_of(name)
    if not path.is_file():
        return None
    return _unpinned(files.as_text(path.read_bytes(), name, errors="replace"))


def _unpinned(text: str) -> str:
    return TOOLKIT_PIN.sub("cilab==0", text)


def _require_same_lab(mine: VariantRecord, offered: VariantRecord) -> None:
    if mine.edition != offered.edition or not is_same_rubric(mine.release, offered.release):
        raise LabError(
            f"That template is edition {offered.edition} on cilab {offered.release}, and this work "
            f"was begun on edition {mine.edition} on cilab {mine.release}. It could not mark "
            "this work, so nothing was changed."
        )


def _swap_wheel(place: lab.Place, old: Wheel, new: Wheel) -> bool:
    """The old wheel goes last: it is what tells an edited file from one that is out of date."""
    toolkit, requirements = place.home / lab.TOOLKIT, place.path_of("requirements.txt")
    files.write(toolkit / new.file_name, new.content)
    listed = files.read_text(requirements)
    pinned = TOOLKIT_PIN.sub(f"cilab=={new.version}", listed)
    if pinned != listed:
        files.write(requirements, pinned)
    for path in toolkit.glob("cilab-*.whl"):
        if path.name != new.file_name:
            path.unlink()
    return old.version != new.version


def _wheel_from(source: str) -> Wheel:
    is_bare_repo = Path(source, "HEAD").is_file()
    if Path(source).is_dir() and not is_bare_repo:
        return _wheel_in(lab.locate(Path(source)).home)
    with tempfile.TemporaryDirectory(prefix="cilab-") as scratch:
        try:
            git(Path(), "clone", "--quiet", "--depth=1", "--", source, scratch)
        except LabError as error:
            raise LabError(
                f"{source} is not a folder, or a repo that you can read. {error}"
            ) from None
        return _wheel_in(lab.locate(Path(scratch)).home)


def _wheel_in(home: Path) -> Wheel:
    wheels = sorted((home / lab.TOOLKIT).glob("cilab-*.whl"), key=lambda path: path.stat().st_mtime)
    if not wheels:
        raise LabError(
            f"{home} has no toolkit in {lab.TOOLKIT}. An update goes from one copy that "
            "cilab new made to another."
        )
    return Wheel(wheels[0].name.split("-")[1], files.read_bytes(wheels[0], 50 * files.MB))


def _starter_in(wheel: Wheel, place: lab.Place) -> dict[str, str]:
    """The files that cilab new would write at this place, from that wheel."""
    try:
        packed = manifest.unzipped(wheel.content)[f"cilab/{manifest.PACKED}"]
        starter = relocated(as_texts(manifest.unzipped(packed)), place.prefix)
    except (zipfile.BadZipFile, KeyError):
        raise LabError(f"{wheel.file_name} is damaged. Restore it from git.") from None
    taken = [name for name in starter if place.path_of(lab.second_name(name)).exists()]
    return {name: _unpinned(text) for name, text in beside(starter, taken).items()}
