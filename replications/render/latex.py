"""Tables in LaTeX with booktabs, in plain ASCII so that any engine compiles them."""

import re
import unicodedata
from collections.abc import Iterable

from replications.tables import Math, Table

SYMBOLS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{"–": "--", "“": "``", "”": "''", "†": r"\dag{}", "§": r"\S{}", "…": r"\dots{}"},
    **{"~": r"\~{}", "^": r"\^{}", "\\": r"\textbackslash{}", "′": "${}'$", "−": "$-$"},
    **{"±": r"$\pm$", "×": r"$\times$", "∂": r"$\partial$", "√": r"$\surd$"},
    **{"∝": r"$\propto$", "∞": r"$\infty$"},
    "[": "{[}",  # or it would be read as an option of the line break before it
    "é": r"\'e",
}
SENTENCE = 80  # characters
WRAPPED = r">{\raggedright\arraybackslash}p{\dimexpr%.4f\linewidth-2\tabcolsep}"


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
        return f"${''.join(text.pieces())}$"
    signed = re.sub(r"(?<!\w)-(?=[\d.])", "−", text)
    return re.sub(r"(?<!\\)\$\$", "", "".join(map(_character, signed)))


def table(source: Table) -> str:
    """A float or, where cells hold sentences, a long table of wrapped columns."""
    cells = source.cells()
    lengths = [max(map(len, column)) for column in zip(source.columns, *cells, strict=True)]
    sentences = max(lengths) > SENTENCE or len(cells) > 40
    shares = [min(length, SENTENCE) + 16 for length in lengths]
    columns = "".join(
        WRAPPED % (share / sum(shares)) if sentences else "lr"[bool(style)]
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
