"""A printed number stays text, and its digits define the values that it can stand for."""

import re
from decimal import ROUND_HALF_UP, Decimal

WORDS = {"two": 2, "three": 3, "fourth": 4, "seven": 7, "eight": 8, "ninth": 9, "fifteen": 15}
NUMERAL = re.compile(r"[+-]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.\d+)?(e[+-]?\d+)?")


def is_number(text: str) -> bool:
    return text in WORDS or bool(NUMERAL.fullmatch(text))


def value(text: str) -> Decimal:
    return Decimal(WORDS.get(text, text.replace(",", "")))


def places(text: str) -> int:
    return -int(value(text).as_tuple().exponent)


def half_unit(text: str) -> float:
    return float(Decimal(5).scaleb(-places(text) - 1))


def decimal(x: float) -> Decimal:
    """`x` without its binary noise, so that 0.2480825 is a tie, as it was on paper."""
    return Decimal(f"{float(x):.13g}")


def to_places(x: float, digits: int, mode: str = ROUND_HALF_UP) -> Decimal:
    return decimal(x).quantize(Decimal(1).scaleb(-digits), mode)


def rounds_to(x: float, text: str) -> bool:
    return abs(x) < 1e15 and to_places(x, places(text)) == value(text)


def like(x: float, text: str, extra: int = 0) -> str:
    """`x` in the style of the printed `text`, with `extra` more digits unless it is whole."""
    if "e" in text and text not in WORDS:
        return f"{x:.{len(value(text).as_tuple().digits) - 1 + extra}e}"
    if not abs(x) < 1e15:
        return str(x)
    digits = places(text) + (0 if x == round(x) else extra)
    sign, commas = "+" * text.startswith(("+", "-")), "," * ("," in text)
    return f"{to_places(x, digits):{sign}z{commas}f}"
