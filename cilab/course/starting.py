"""Turns a copy of the lab into one student's variant."""

from pathlib import Path

from cilab import files, lab
from cilab.course import manifest, starter
from cilab.course.variants import Variant, recorded_variant
from cilab.errors import LabError


def start(place: lab.Place, wanted: Variant) -> list[str]:
    """Write the variant's files, and return the names of those that changed."""
    held = recorded_variant(files.read_text(place.path_of(lab.VARIANT)))
    given, new = held.files(place.prefix), wanted.files(place.prefix)
    del given[lab.VARIANT]  # not work, and it changes with each release
    edited = [name for name in given if _is_edited(place.path_of(name), given[name], new[name])]
    if held == wanted:
        new = {name: text for name, text in new.items() if not place.path_of(name).exists()}
    elif edited:
        raise LabError(
            f"You have edited {edited[0]}, which another variant would replace, so nothing was "
            "changed. Move that file away, and run this again."
        )
    if place.home == starter.CHECKOUT:
        keep_the_starter()
    # The record goes last, so an interrupted start can be run again.
    for name in sorted(new, key=lambda name: name == lab.VARIANT):
        files.write(place.path_of(name), new[name])
    return list(new)


def _is_edited(path: Path, *as_given: str) -> bool:
    return path.exists() and files.read_text(path) not in as_given


def keep_the_starter() -> None:
    """In a checkout the starter is the files as they are, and they are about to become work."""
    packed = starter.CHECKOUT / starter.PACKED_IN_CHECKOUT
    if not packed.exists():
        files.write(packed, manifest.zipped(manifest.read_checkout(starter.CHECKOUT)))
