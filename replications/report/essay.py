"""Fill the templates from the chapters."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any

import jinja2

from replications import PAPERS, tables
from replications.chapter import Chapter
from replications.ledger.published import VERDICTS
from replications.render import markdown
from replications.report import MARK, summaries


def ledgers(chapters: Mapping[str, Chapter]) -> summaries.Ledgers:
    return [(chapters[paper].source, chapters[paper].ledger) for paper in PAPERS]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("replications.report"),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(),
        keep_trailing_newline=True,
    )
    environment.filters |= {"n": tables.text, "grid": markdown.grid, "plain": markdown.escape}
    return environment


def as_markdown(chapters: Mapping[str, Chapter], *, with_ledger: bool = True) -> str:
    figure_numbers, table_numbers = count(1), count(1)
    entries = [entry for chapter in chapters.values() for entry in chapter.ledger]

    def captioned(table: tables.Table) -> str:
        caption = f"**Table {next(table_numbers)}.** {markdown.escape(table.caption)}"
        return f"{caption}\n\n{markdown.grid(table)}"

    def view(chapter: Chapter) -> dict[str, Any]:
        """What a template can say of one chapter."""
        claims = {entry.name: entry for entry in chapter.ledger}

        def figure(name: str) -> str:
            chart = chapter.charts[name]
            return (
                f"![{markdown.escape(chart.alt)}](figures/{chapter.stem(name)}.svg)\n\n"
                f"**Figure {next(figure_numbers)}.** {markdown.escape(chart.caption)} "
                f"([code]({chapter.links[name]}))"
            )

        return chapter.facts | {
            "about": chapter.source.about,
            "data": chapter.source.data,
            "figure": figure,
            "figures": chapter.charts,
            "table": lambda name: captioned(chapter.tables[name]),
            "tables": chapter.tables,
            "printed": lambda name: claims[name].claim.printed,
            "exact": lambda name: claims[name].exact,
            "replayed": lambda name: claims[name].replayed,
            "evidence": lambda name: " ".join(it.text for it in claims[name].findings),
            "ledger": summaries.ledger(chapter.source, chapter.ledger),
        }

    text = (
        _environment()
        .get_template("report.md")
        .render(
            {name.rpartition(".")[2]: view(chapter) for name, chapter in chapters.items()},
            papers={paper: view(chapters[paper]) for paper in PAPERS},
            summary=summaries.tables(ledgers(chapters)),
            captioned=captioned,
            kinds=Counter(entry.claim.kind for entry in entries),
            errata=Counter(entry.claim.whose for entry in entries if entry.verdict == "erratum"),
            failures=[entry for entry in entries if not entry.passed],
            with_ledger=with_ledger,
        )
    )
    return (
        f"{MARK} Edit replications/report/templates, not this file. -->\n"
        + re.sub(r"\n{3,}", "\n\n", text).rstrip()
        + "\n"
    )


def as_html(chapters: Mapping[str, Chapter], images: Mapping[str, bytes]) -> str:
    from replications.render import html

    body, contents = html.body(as_markdown(chapters, with_ledger=False).partition("\n")[2], images)
    rows = []
    for source, entries in ledgers(chapters):
        for entry in entries:
            shown = summaries.as_printed(entry)
            shown = html.formula(shown) if isinstance(shown, tables.Math) else shown
            evidence = [it.text for it in entry.findings if entry.claim.kind != "formula"]
            rows.append(
                (source, entry, shown, summaries.exact(entry), " ".join([*evidence, entry.note]))
            )
    page = _environment().get_template("page.html")
    sources = [source for source, _ in ledgers(chapters)]
    return page.render(body=body, contents=contents, rows=rows, sources=sources, verdicts=VERDICTS)
