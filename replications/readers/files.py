"""A file as the texts that might hold its table: one for each separator, or for each sheet."""

import io
import sys
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from charset_normalizer import from_bytes

from core import DataError
from replications.readers import workbooks
from replications.readers.text import Text

MOST_BYTES = 10**9
SEPARATORS = "\t;|, "  # the later ones also turn up inside numbers and names
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]

File = str | PathLike[str]


def load(file: File, encoding: str | None, sheet: str | None) -> Iterator[Text]:
    data = _bytes(file)
    if not data:
        raise DataError("the file is empty")
    if data.startswith((workbooks.ZIP, workbooks.XLS)):
        return workbooks.sheets(data, sheet)
    if sheet is not None:
        raise DataError("sheet=NAME is for a workbook, not text")
    data = _in_utf8(data, encoding).translate(None, b"\0\x1a")  # padding, and DOS's end of file
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip()
    return (Text(data, separator) for separator in SEPARATORS)


def _bytes(file: File) -> bytes:
    too_large = DataError(f"the file is too large: the limit is {MOST_BYTES:,} bytes")
    if file != "-" and Path(file).stat().st_size > MOST_BYTES:
        raise too_large
    data = io.BytesIO()
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        while data.write(stream.read(10**6)):  # in blocks, for a pipe has no size to ask
            if data.tell() > MOST_BYTES:
                raise too_large
    return data.getvalue()


def _in_utf8(data: bytes, encoding: str | None) -> bytes:
    # With no sample to judge by, the library takes the first encoding that fits every byte.
    encodings = [encoding] if encoding else ENCODINGS
    text = from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=1, threshold=99).best()
    if text is None:
        raise DataError(f"the file is not {encoding or 'CSV or TSV'} text, nor an xlsx workbook")
    return text.output()
