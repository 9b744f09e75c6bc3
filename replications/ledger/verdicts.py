"""Set what is printed against what is computed, and reach a verdict."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from replications.ledger import printed, proofs, tex
from replications.ledger.claims import Computed, Finding, Formula, Number, Working
from replications.ledger.published import Claim, Source

CAVEAT = "It rests on reconstructed counts, so it is not an independent check."


@dataclass(frozen=True)
class Entry:
    """One line of the ledger."""

    paper: str
    name: str
    claim: Claim
    verdict: str  # as computed; the claim has the stored one
    number: Number | None
    findings: tuple[Finding, ...]
    working: Working | None = None  # the one that accounts for the printed digits
    note: str = ""

    @property
    def id(self) -> str:
        return f"{self.paper}.{self.name}"

    @property
    def passed(self) -> bool:
        return self.verdict == self.claim.verdict

    @property
    def exact(self) -> float | None:
        return float(self.number.exact) if self.number else None

    @property
    def replayed(self) -> float | None:
        return self.number.replay.result if self.number and self.number.replay else None

    def record(self) -> dict[str, str | float | None]:
        return {
            "id": self.id,
            "paper": self.paper,
            "where": self.claim.where,
            "kind": "number" if self.number else "formula",
            "printed": self.claim.printed,
            "exact": self.exact,
            "replayed": self.replayed,
            "verdict": self.verdict,
            "stored_verdict": self.claim.verdict,
            "note": self.note,
        }


def recipes_used(entries: Iterable[Entry]) -> Counter[str]:
    """How many numbers each recipe accounts for."""
    return Counter(entry.working.recipe for entry in entries if entry.working)


def ledger(source: Source, computed: Mapping[str, Computed]) -> list[Entry]:
    for name in sorted(computed.keys() ^ source.claims.keys()):
        raise source.fault(name, "it is missing" if name in computed else "nothing computes it")
    entries = [judge(source, name, computed[name]) for name in source.claims]
    served = recipes_used(entries)

    def note(entry: Entry) -> str:
        recipe = ""
        if entry.working:
            if entry.working.recipe not in source.recipes:
                raise source.fault(entry.name, f"there is no recipe {entry.working.recipe!r}")
            lead = "Follows from" if served[entry.working.recipe] > 1 else "Consistent with"
            recipe = f"{lead} {source.recipes[entry.working.recipe]}."
        parts = recipe, entry.claim.note, CAVEAT * bool(entry.claim.rests_on)
        return " ".join(filter(None, parts))

    return [replace(entry, note=note(entry)) for entry in entries]


def judge(source: Source, name: str, computed: Computed) -> Entry:
    claim = source.claims[name]
    entry = Entry(source.paper, name, claim, "unexplained", None, ())
    match computed, claim.kind:
        case Number() as number, "number":
            return _number(replace(entry, number=number), number)
        case Formula() as formula, "formula":
            try:
                return _formula(entry, formula)
            except tex.Unreadable as error:
                raise source.fault(name, f"the formula cannot be read: {error}") from None
        case Finding() as finding, "words":
            return replace(
                entry, verdict="exact" if finding.holds else "unexplained", findings=(finding,)
            )
    raise source.fault(name, f"its kind is not {claim.kind!r}")


def _number(entry: Entry, number: Number) -> Entry:
    text = entry.claim.printed
    if printed.rounds_to(number.exact, text):
        return replace(entry, verdict="exact")
    if number.replay and printed.rounds_to(number.replay.result, text):
        return replace(entry, verdict="replayed", working=number.replay)
    if number.bound:
        miss = abs(float(printed.value(text)) - number.bound.centre) - printed.half_unit(text)
        if miss <= number.bound.working.result:
            return replace(entry, verdict="bounded", working=number.bound.working)
    proven = number.slip and all(finding.holds for finding in number.slip)
    return replace(entry, verdict="erratum" if proven else "unexplained", findings=(*number.slip,))


def _formula(entry: Entry, formula: Formula) -> Entry:
    if proofs.proves(entry.claim.printed, formula):
        return replace(
            entry, verdict="exact", findings=(Finding(True, "It is proved as printed."),)
        )
    mended = bool(entry.claim.right) and proofs.proves(entry.claim.right, formula)
    findings = (
        Finding(True, "It is refuted as printed."),
        Finding(mended, "The right form is proved."),
    )
    return replace(entry, verdict="erratum" if mended else "unexplained", findings=findings)
