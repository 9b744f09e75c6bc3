"""A workbook's sheets as text. A few bytes can stand for a vast sheet, so size is checked first."""

import io
import math
import re
import struct
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core import DataError
from replications.readers.cells import listing, quote
from replications.readers.text import Text, check_size

MOST_SHEET_CELLS = 8_000_000  # a sheet is held whole, at 32 bytes a cell, empty or not
MOST_SHEET_BYTES = 250_000_000  # unpacked
ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how the files begin
# The record in which an xls sheet gives its first and last rows, and its first and last columns.
DIMENSIONS = re.compile(b"(?s)\0\2\x0e\0(..\0\0..[\0\1]\0.\0.[\0\1])\0\0")
FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')
# A formula with no result beside it. One whose result is the empty text has t="str".
UNSTORED = re.compile(
    rb'<c r="[A-Z]+(\d+)"(?![^>]*"str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def sheets(data: bytes, wanted: str | None) -> Iterator[Text]:
    """Each sheet of an xlsx file is loaded only when it is reached."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        if archive and any(part.file_size > MOST_SHEET_BYTES for part in archive.filelist):
            raise DataError(f"a part of the workbook unpacks to over {MOST_SHEET_BYTES:,} bytes")
        is_xlsx = archive and "xl/workbook.xml" in archive.namelist()
        if not is_xlsx:
            _check_whole(_ods_sizes(archive.read("content.xml")) if archive else _xls_sizes(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted not in (None, *book.sheet_names) or not visible:
            raise DataError(f"there is no sheet {wanted!r}: the sheets are {', '.join(visible)}")
        for name in visible if wanted is None else [wanted]:
            if archive and is_xlsx:
                _check_xlsx(archive, name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
            margin = [""] * (sheet.start or (0, 0))[1]  # which the library leaves out
            note = f"Read the sheet {quote(name)}; sheet=NAME picks another."
            table = ([*margin, *map(_spell, row)] for row in rows)
            yield Text.of(table, note if len(visible) > 1 else "")
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, KeyError) as error:
        raise DataError(f"the file is not a workbook that can be read: {error}") from None


def _spell(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # an error's value is text such as #DIV/0!
    text = str(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text  # 6.3880 cannot be taken for six thousand


def _check_xlsx(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse a sheet that reaches too far, or whose formulas have no stored values."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    [own] = [s.attrib.values() for s in book.iterfind("*/{*}sheet") if s.get("name") == name]
    [target] = [link.attrib["Target"] for link in links if link.get("Id") in own]
    xml = archive.read("xl/" + target.split("xl/")[-1])
    last_rows = {cell[1]: cell[2] for cell in FILLED_CELL.finditer(xml)}  # by column
    height = max(map(int, last_rows.values()), default=0)
    check_size(height, max(map(_column_number, last_rows), default=0), MOST_SHEET_CELLS)
    if b"<f" in xml and (rows := list(map(int, UNSTORED.findall(xml)))):
        raise DataError(
            f"the sheet {quote(name)} has {len(rows):,} formulas with no stored value "
            f"({listing('row', rows)}): open the workbook in a spreadsheet program, and save it"
        )


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _check_whole(sizes: list[tuple[int, int]]) -> None:
    """An ods or xls workbook is loaded with all its sheets at once, and held twice over."""
    if sum(rows * columns for rows, columns in sizes) > MOST_SHEET_CELLS // 2:
        rows, columns = max(sizes, key=math.prod)
        raise DataError(
            f"a sheet reaches {rows:,} rows by {columns:,} columns, and the limit for all the "
            f"sheets is {MOST_SHEET_CELLS // 2:,} cells: save the one you need as CSV or xlsx"
        )


def _xls_sizes(data: bytes) -> list[tuple[int, int]]:
    return [struct.unpack("<4xI2xH", record) for record in DIMENSIONS.findall(data)]


def _ods_sizes(xml: bytes) -> list[tuple[int, int]]:
    return [
        (_reach(sheet, b"row"), max(_reach(it, b"cell") for it in sheet.split(b"<table:table-row")))
        for sheet in xml.split(b"<table:table ")
    ]


def _reach(xml: bytes, unit: bytes) -> int:
    """How many rows or cells there are, out to the last value. A run of like ones is one tag."""
    filled = xml[: xml.find(b">", max(xml.rfind(b"value-type"), 0))]
    runs = re.findall(rb'<table:table-%b\b[^>]*-repeated="(\d{1,18})' % unit, filled)
    return filled.count(b"<table:table-" + unit) + sum(map(int, runs)) - len(runs)
