"""Tables that draw on the ledgers of all the papers."""

from collections import Counter
from collections.abc import Iterable, Sequence

from replications.ledger import printed
from replications.ledger.published import VERDICTS, Source
from replications.ledger.verdicts import Entry, recipes_used
from replications.tables import Cell, Math, Table

Ledgers = Sequence[tuple[Source, Sequence[Entry]]]


def as_printed(entry: Entry) -> str:
    text = entry.claim.printed
    return {"number": text, "formula": Math(text), "words": f"“{text}”"}[entry.claim.kind]


def exact(entry: Entry) -> str:
    return "" if entry.exact is None else printed.like(entry.exact, entry.claim.printed, 1)


def scoreboard(ledgers: Ledgers) -> Table:
    def row(name: str, entries: Iterable[Entry]) -> list[Cell]:
        tally = Counter(entry.verdict for entry in entries)
        return [name, tally.total(), *(tally[verdict] for verdict in VERDICTS)]

    rows = [row(source.about.name, entries) for source, entries in ledgers]
    if len(rows) > 1:
        rows.append(row("All", (entry for _, entries in ledgers for entry in entries)))
    headings = dict.fromkeys(["Claims", *map(str.title, VERDICTS)], ".0f")
    return Table("The claims of each paper, by verdict.", {"Paper": "", **headings}, rows)


def errata(ledgers: Ledgers) -> Table:
    found = [
        (s, entry) for s, entries in ledgers for entry in entries if entry.verdict == "erratum"
    ]
    rows: list[list[Cell]] = []
    for source, entry in sorted(found, key=lambda pair: pair[1].claim.whose != "author"):
        where, evidence = f"{source.about.name}, {entry.claim.where}", entry.findings
        right = Math(entry.claim.right) if entry.claim.right else exact(entry)
        whose = "The author's slip" if entry.claim.whose == "author" else "Perhaps the copy's slip"
        rows.append([where, "printed", as_printed(entry), " ".join(it.text for it in evidence)])
        rows.append([whose, "right", right, entry.note])
    return Table(
        "The errata, in two lines each: first the authors' slips, then those that may be the "
        "copy's. A right number is the exact one.",
        dict.fromkeys(["Where, and whose", "As", "Value", "Evidence, and consequence"], ""),
        rows,
    )


def recipes(ledgers: Ledgers) -> Table:
    rows: list[list[Cell]] = []
    for source, entries in ledgers:
        for name, count in recipes_used(entries).items():
            lead = "They follow from" if count > 1 else "It is consistent with"
            rows.append([source.about.name, name, count, f"{lead} {source.recipes[name]}."])
    return Table(
        "The working behind each replayed or bounded number. No recipe has a fitted constant.",
        {"Paper": "", "Recipe": "", "Numbers": ".0f", "What was done": ""},
        rows,
    )


def exclusions(ledgers: Ledgers) -> Table:
    rows = [[s.about.name, *pair] for s, _ in ledgers for pair in s.exclusions.items()]
    caption = "What the sources print that is neither a claim nor a datum."
    return Table(caption, dict.fromkeys(["Paper", "Left out", "Why"], ""), rows)


def ledger(source: Source, entries: Sequence[Entry]) -> Table:
    rows: list[list[Cell]] = []
    for entry in entries:
        verdict = entry.verdict + (f" ({entry.working.recipe})" if entry.working else "")
        verdict += "" if entry.passed else f": FAILED, stored as {entry.claim.verdict}"
        verdict += "; reconstructed data" * bool(entry.claim.rests_on)
        rows.append([entry.name, entry.claim.where, as_printed(entry), exact(entry), verdict])
    headings = {"Claim": "", "Where": "", "Printed": "", "Exact": "g", "Verdict": ""}
    return Table(f"The ledger of {source.about.name}.", headings, rows)


def tables(ledgers: Ledgers) -> dict[str, Table]:
    return {part.__name__: part(ledgers) for part in (scoreboard, errata, recipes, exclusions)}
