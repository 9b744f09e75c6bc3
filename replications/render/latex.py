"""Tables in LaTeX with booktabs, in plain ASCII so that any engine compiles them."""

import re
import unicodedata
from collections.abc import Iterable

from replications.tables import Math, Table

SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **dict(
        zip(
            "–“”†§…~^\\",
            r"-- `` '' \dag{} \S{} \dots{} \~{} \^{} \textbackslash{}".split(),
            strict=True,
        )
    ),
    **{
        character: f"${tex}$"
        for character, tex in zip(
            "−±×∂√∝∞′", r"- \pm \times \partial \surd \propto \infty {}'".split(), strict=True
        )
    },
    "[": "{[}",  # or it would be read as an option of the line break before it
    "é": r"\'e",
}
WRAP_ABOVE = 40  # characters


def _character(character: str) -> str:
    if character in SYMBOLS or character.isascii():
        return SYMBOLS.get(character, character)
    kind, name = unicodedata.decomposition(character), unicodedata.name(character).split()
    if kind.startswith(("<super>", "<sub>")):
        plain = unicodedata.normalize("NFKC", character).replace("−", "-")
        return f"${{}}{'^' if 'super' in kind else '_'}{{{plain}}}$"
    if name[0] == "GREEK":
        return f"$\\{name[-1].title() if 'CAPITAL' in name else name[-1].lower()}$"
    return f"[U+{ord(character):04X}]"


def escape(text: str) -> str:
    if isinstance(text, Math):
        return "$" + text.replace("&", r"\quad") + "$"
    signed = re.sub(r"(?<!\w)-(?=[\d.])", "−", text)
    return re.sub(r"(?<!\\)\$\$", "", "".join(map(_character, signed)))


def table(source: Table) -> str:
    """A float or, where cells hold sentences, a long table of wrapped columns."""
    cells = source.cells()
    lengths = [max(map(len, column)) for column in zip(source.columns, *cells, strict=True)]
    sentences = max(lengths) > 2 * WRAP_ABOVE or len(cells) > 40
    shares = [min(length, 2 * WRAP_ABOVE) + 6 for length in lengths]
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr{share / sum(shares):.3f}\linewidth-2\tabcolsep}}"
        if sentences
        else "lr"[bool(style)]
        for share, style in zip(shares, source.columns.values(), strict=True)
    )
    heading, *rows = (" & ".join(map(escape, row)) + r" \\" for row in [source.columns, *cells])
    caption, head = rf"\caption{{{escape(source.caption)}}}", [r"\toprule", heading, r"\midrule"]
    if sentences:
        lines = [rf"\begin{{longtable}}{{{columns}}}", caption + r" \\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *rows, r"\bottomrule", r"\end{longtable}"]
    else:
        lines = [r"\begin{table}[htbp]", r"\centering", caption, rf"\begin{{tabular}}{{{columns}}}"]
        lines += [*head, *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def document(names: Iterable[str]) -> str:
    """One document that shows every table, and the packages that they need."""
    lines = [r"\documentclass{article}", r"\usepackage[a4paper,landscape,margin=15mm]{geometry}"]
    lines += [r"\usepackage{array,booktabs,longtable}", r"\begin{document}", r"\small"]
    lines += [rf"\input{{{name}}}\clearpage" for name in names]
    return "\n".join([*lines, r"\end{document}", ""])
