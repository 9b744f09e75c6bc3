"""The error that bad input raises, and the check on options."""

from collections.abc import Collection


class DataError(ValueError):
    """The input cannot be used. The message names the cause."""


def one_of(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise DataError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
