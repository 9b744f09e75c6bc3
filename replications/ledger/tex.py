"""Read a formula from the TeX in which it is printed.

The grammar is arithmetic as mathematicians write it. Every other symbol, from `x` to a whole
derivative, takes its meaning from a notation, and the longest name that fits is the one meant.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

SPACING = re.compile(r"\s+|\\left|\\right|\\quad|\\[,;]")
BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
TIMES, OVER, COMMAS = (r"\times", r"\cdot"), ("/", r"\div"), (",", "&")
ENDS = ("", "+", "-", r"\pm", "=", ":", *COMMAS, *BRACKETS.values())
SYNTAX = (*BRACKETS, *TIMES, *OVER, *ENDS[1:], "^", r"\frac", r"\sqrt")


class Unreadable(ValueError):
    pass


@dataclass(frozen=True)
class Operator:
    """Acts on the next bracket, as S( ) does, or if `greedy` on the rest of the term, as Σ does."""

    apply: Callable[[Any], Any]
    greedy: bool = False


def tokens(tex: str, notation: Mapping[str, Any]) -> list[str]:
    names = sorted({*(SPACING.sub("", name) for name in notation), *SYNTAX}, key=len, reverse=True)
    text = SPACING.sub("", tex).replace(r"\propto", r"=\propto")  # equal to a constant times
    found: list[str] = []
    while text:
        # An exponent without braces is one digit.
        numeral = re.match(r"\d" if found[-1:] == ["^"] else r"\d+(\.\d+)?", text)
        token = numeral[0] if numeral else next(filter(text.startswith, names), "")
        if not token:
            raise Unreadable(f"the notation has no symbol at {text[:20]!r}")
        found.append(token)
        text = text.removeprefix(token)
    return found


def read(
    tex: str,
    notation: Mapping[str, Any],
    number: Callable[[str], Any],
    vector: Callable[[list[Any]], Any],
) -> list[Any]:
    """The sides of the formula, in whichever arithmetic `number` and `vector` belong to."""
    meanings = {SPACING.sub("", name): meaning for name, meaning in notation.items()}
    ahead = ["", *reversed(tokens(tex, notation))]

    def take(*wanted: str) -> str:
        return ahead.pop() if ahead[-1] in wanted else ""

    def listing() -> Any:
        items = [expression()]
        while take(*COMMAS):
            items.append(expression())
        if take(":"):
            return items[0] / expression()
        return vector(items) if len(items) > 1 else items[0]

    def expression() -> Any:
        total = -term() if take("-") else term()
        while sign := take("+", "-", r"\pm"):
            total = total + {"+": 1, "-": -1, r"\pm": meanings.get(r"\pm")}[sign] * term()
        return total

    def term() -> Any:
        product = factor()
        while ahead[-1] not in ENDS:
            if take(*OVER):  # n³/xy divides by both
                return product / term()
            take(*TIMES)
            product = product * factor()
        return product

    def factor() -> Any:
        base = atom()
        power = atom() if take("^") else 1
        if isinstance(base, Operator):
            base = base.apply(term() if base.greedy else atom())
            power = atom() if take("^") else power
        return base**power if power != 1 else base

    def atom() -> Any:
        token = ahead.pop() if ahead[-1] else "the end"
        if token in BRACKETS:
            inside = listing()
            if not take(BRACKETS[token]):
                raise Unreadable(f"{token} is not closed")
            return inside
        if token == r"\frac":
            return atom() / atom()
        if token == r"\sqrt":
            return atom() ** number("0.5")
        if token[0].isdigit():
            return number(token)
        if token in SYNTAX or token not in meanings:
            raise Unreadable(f"{token} comes too soon")
        return meanings[token]

    try:
        sides = [listing()]
        while take("="):
            sides.append(listing())
    except TypeError:
        raise Unreadable("its parts do not combine") from None
    if ahead[-1]:
        raise Unreadable(f"{ahead[-1]} is left over")
    return sides
