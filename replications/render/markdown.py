"""Tables and mathematics in GitHub's Markdown."""

import re

from replications.tables import Math, Table


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text)


def math(tex: str) -> str:
    """GitHub's parser leaves TeX alone only between backticks. An & needs an array, so it goes."""
    return "$`" + tex.replace("&", r"\quad") + "`$"


def grid(table: Table) -> str:
    lines = [list(map(escape, table.columns))]
    lines.append(["--:" if style else ":--" for style in table.columns.values()])
    lines += [[math(c) if isinstance(c, Math) else escape(c) for c in row] for row in table.cells()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
