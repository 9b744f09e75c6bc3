"""Read a paper's TOML file: its data and its claims, as printed. Nothing writes there."""

import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from core import DataError
from replications.ledger import printed

FOLDER = Path(__file__).parents[2] / "expected" / "published"
VERDICTS = ("exact", "replayed", "bounded", "erratum", "unexplained")
KINDS = ("number", "formula", "words")
T = TypeVar("T")


@dataclass(frozen=True)
class Claim:
    where: str
    printed: str  # a numeral, TeX, or the source's own words
    verdict: str
    kind: str = "number"
    note: str = ""
    rests_on: str = ""  # a data set that was reconstructed from the paper
    whose: str = ""  # an erratum is the "author"'s, or may be the "copy"'s
    right: str = ""  # a wrong formula, put right


@dataclass(frozen=True)
class Dataset:
    provenance: str
    columns: list[str]
    rows: list[list[Any]]


@dataclass(frozen=True)
class About:
    name: str  # as the report calls it
    authors: str  # as BibTeX lists them
    year: str
    title: str
    copy: str  # which copy was consulted
    journal: str = ""
    volume: str = ""
    pages: str = ""

    @property
    def citation(self) -> str:
        place = f" {self.journal} {self.volume}, {self.pages}." if self.journal else ""
        return f"{self.authors} ({self.year}). {self.title}.{place}"


@dataclass(frozen=True)
class Source:
    paper: str
    about: About
    data: dict[str, Dataset]
    claims: dict[str, Claim] = field(default_factory=dict)
    recipes: dict[str, str] = field(default_factory=dict)  # the author's working, in words
    exclusions: dict[str, str] = field(default_factory=dict)  # what is no claim, and why

    def fault(self, claim: str, cause: str) -> "Malformed":
        place = f"claim {self.paper}.{claim}: " if claim else ""
        return Malformed(f"{FOLDER / self.paper}.toml: {place}{cause}")


class Malformed(DataError):
    """A published file cannot be used. The message names it."""


def read(paper: str) -> Source:
    path = FOLDER / f"{paper}.toml"
    text = ""
    try:
        text = path.read_text(encoding="utf-8")
        file = tomllib.loads(text)
        about = _record(About, "[about]", file.get("about"))
        data = {name: _dataset(name, entry) for name, entry in _section(file, "data").items()}
        claims = {
            name: _claim(f"claim {paper}.{name}", entry, data)
            for name, entry in _section(file, "claims").items()
        }
        notes = _section(file, "recipes"), _section(file, "exclusions")
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))  # each claim has a line to itself
        found = re.match(r'"([^"]+)" *=', text.split("\n")[int(line[1]) - 1]) if line else None
        raise Malformed(
            f"{path}: {f'claim {paper}.{found[1]}: ' if found else ''}{error}"
        ) from None
    return Source(paper, about, data, claims, *notes)


def _section(file: dict[str, Any], name: str) -> dict[str, Any]:
    section = file.get(name, {})
    if not isinstance(section, dict):
        raise ValueError(f"{name} must be a table")
    return section


def _record(kind: type[T], name: str, entry: Any) -> T:
    try:
        record = kind(**entry)
    except TypeError as error:
        raise ValueError(f"{name}: {str(error).partition('() ')[2]}") from None
    for key in fields(record):  # type: ignore[arg-type]
        if key.type is str and not isinstance(getattr(record, key.name), str):
            raise ValueError(f"{name}: {key.name} must be text, in quotes")
    return record


def _dataset(name: str, entry: Any) -> Dataset:
    data = _record(Dataset, f"data {name}", entry)
    if not (isinstance(data.rows, list) and isinstance(data.columns, list) and data.rows):
        raise ValueError(f"data {name}: columns and rows must be lists")
    for number, row in enumerate(data.rows, 1):
        if not isinstance(row, list) or len(row) != len(data.columns):
            raise ValueError(f"data {name}: row {number} must have a cell for each column")
        if [isinstance(cell, str) for cell in row] != [isinstance(c, str) for c in data.rows[0]]:
            raise ValueError(f"data {name}: rows 1 and {number} differ in which cells are text")
    return data


def _claim(name: str, entry: Any, data: dict[str, Dataset]) -> Claim:
    claim = _record(Claim, name, entry)
    erratum = claim.verdict == "erratum"
    for cause, bad in (
        (f"verdict must be one of {', '.join(VERDICTS)}", claim.verdict not in VERDICTS),
        (f"kind must be one of {', '.join(KINDS)}", claim.kind not in KINDS),
        (
            f"{claim.printed!r} is not a number",
            claim.kind == "number" and not printed.is_number(claim.printed),
        ),
        (f"there is no data set {claim.rests_on!r}", claim.rests_on not in ("", *data)),
        ('whose must be "author" or "copy"', claim.whose not in ("", "author", "copy")),
        ("an erratum needs a note, and whose it is", erratum and not (claim.note and claim.whose)),
    ):
        if bad:
            raise ValueError(f"{name}: {cause}")
    return claim
