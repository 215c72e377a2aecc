"""A student's own variant of the lab: a pure function of the edition and a name."""

import hashlib
from functools import lru_cache
from random import Random

import msgspec

from cilab import __version__, files, lab
from cilab.course import articles, lies
from cilab.course.articles import Article
from cilab.course.lies import Lie, LyingWorkflow
from cilab.course.relocation import relocated

FORMAT = 1
COMMON = ""  # the name of the variant that a copy holds before cilab start


class VariantRecord(msgspec.Struct, kw_only=True):
    """What variant.json holds: whose work this is, and what it was begun with."""

    format: int = FORMAT
    name: str
    edition: str
    release: str
    seed: int
    digest: str  # of the files that the variant was given


class Variant(msgspec.Struct, frozen=True):
    edition: str
    name: str
    seed: int
    lying_ci: LyingWorkflow
    lying_review: LyingWorkflow
    articles: tuple[Article, ...]

    @property
    def lying_workflows(self) -> dict[str, LyingWorkflow]:
        return {lab.LYING_CI: self.lying_ci, lab.LYING_REVIEW: self.lying_review}

    def lie_about(self, part: str) -> Lie:
        return next(
            lie for lie in (*self.lying_ci.lies, *self.lying_review.lies) if lie.hides == part
        )

    def files(self, prefix: str = "") -> dict[str, str]:
        """What the student is given, by path within the lab."""
        record = files.as_json(self.record()).decode()
        return relocated(self._tasks(), prefix) | {lab.VARIANT: record}

    def record(self) -> VariantRecord:
        digest = hashlib.sha256(msgspec.json.encode(self._tasks())).hexdigest()[:8]
        return VariantRecord(
            name=self.name, edition=self.edition, release=__version__, seed=self.seed, digest=digest
        )

    def _tasks(self) -> dict[str, str]:
        return {
            lab.LYING_CI: self.lying_ci.text(),
            lab.LYING_REVIEW: self.lying_review.text(),
            **{article.path: article.text for article in self.articles},
            articles.ANSWERS_PAGE: articles.answers_page(self.articles),
        }


def tidy_name(name: str) -> str:
    """GitHub ignores case in a repo's name, so a variant does too."""
    return " ".join(name.lower().split())


@lru_cache(maxsize=256)
def variant_of(edition: str, name: str) -> Variant:
    name = tidy_name(name)

    def chance(part: str) -> Random:
        return Random(f"{edition}/{name}/{part}")

    return Variant(
        edition,
        name,
        seed=chance("seed").randrange(100_000, 1_000_000),
        lying_ci=lies.compose("ci", chance("ci")),
        lying_review=lies.compose("review", chance("review")),
        articles=articles.compose(chance("articles")),
    )


def parse_record(text: str) -> VariantRecord:
    return files.parse_stored(text, lab.VARIANT, VariantRecord, FORMAT, "Restore it from git.")


def recorded_variant(text: str) -> Variant:
    """The variant that a copy's record names."""
    record = parse_record(text)
    return variant_of(record.edition, record.name)
