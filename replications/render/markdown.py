"""Tables and mathematics in GitHub's Markdown."""

import re

from replications.tables import Math, Table


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text)


def _math(tex: Math) -> str:
    """GitHub's parser leaves TeX alone only between backticks."""
    return " ".join(f"$`{piece}`$" for piece in tex.pieces())


def grid(table: Table) -> str:
    lines = [list(map(escape, table.columns))]
    lines.append(["--:" if style else ":--" for style in table.columns.values()])
    lines += [
        [_math(c) if isinstance(c, Math) else escape(c) for c in row] for row in table.cells()
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
