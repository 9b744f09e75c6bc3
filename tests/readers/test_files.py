"""Files as people save them: the same numbers as a clean file, or a message with the cause."""

import io
import struct
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import DataError
from replications import readers

READERS = {"linkage": readers.crosses, "map": readers.pairs, "mixture": readers.observations}
CROSSES = "name,AB,Ab,aB,ab\nmaïs,1997,906,904,32\nwheat,120,47,43,3\n"
COUNTS = [[1997, 906, 904, 32], [120, 47, 43, 3]]
BARE = "1997,906,904,32\n120,47,43,3\n"
PAIRS = "first,second,crossovers,total\nA,B,453,6388\nB,C,8,442\n"
VALUES = [1.5, -2.25, 1234.5, 7, 0.125]
COLUMN = "1.5\n-2.25\n1234.5\n7\n0.125\n"
MONTHS = "mm,May,June\n10,5,1\n12,9,7\n14,2,8\n16,0,3\n"
INF = np.inf


@pytest.fixture
def read(tmp_path):
    def run(command, content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return READERS[command](path, **options)

    return run


def numbers(frame):
    """A list for each column of numbers."""
    return frame.select_dtypes("number").T.to_numpy().tolist()


def counts(frame):
    return frame[["AB", "Ab", "aB", "ab"]].to_numpy().tolist()


def genes(frame):
    return [list(frame["first"]), list(frame["second"])]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        if isinstance(table, dict):
            for place, value in table.items():
                sheet[place] = value
        else:
            for row in table:
                sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CROSSES,
        *(CROSSES.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        *(CROSSES.replace(",", mark) for mark in (";", "\t", "|", "   ", ", ", " ; ")),
        *(CROSSES.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n", "\n,,,,\n")),
        CROSSES.replace("32\n", "32,\n"),
        CROSSES.replace("ï", "i\u0308"),
        CROSSES.replace("maïs", "\x1b[31mmaïs\x1b[0m\0\u202e"),
        CROSSES.replace("1997", '"1,997"'),
        CROSSES.replace("1997", "1.997"),
        CROSSES.replace("1997", "1 997"),
        CROSSES.replace("1997", "1'997"),
        CROSSES.replace("1997", "1\xa0997").encode("cp1252"),
        CROSSES.replace("1997", "1997.0"),
        CROSSES.replace("1997", "1.997E3"),
        CROSSES.replace(",", ";").replace("1997", "1,997"),
        "Crosses, 1914\nYear,1914\n\n" + CROSSES,
        "sep=;\n" + CROSSES.replace(",", ";"),
        "```csv\n" + CROSSES + "```\n",
        CROSSES + "# sown late, in 1913, in plots 1, 2, 3, 4, 5\n",
        CROSSES.replace("ab\n", "ab\n,plants,plants,plants,plants\n"),
        CROSSES + "Total,2117,953,947,35\n",
        CROSSES + "GRAND TOTAL:,2117,953,947,35\n",
        "class,maïs,wheat\nab,32,3\nAB,1997,120\nAb,906,47\naB,904,43\nTotal,3839,213\n",
        "Two crosses\n\n;maïs;wheat\nA_B_;1.997;120\nA_bb;906;47\naaB_;904;43\naabb;32;3\n",
        '"maïs" "wheat"\n"AB" 1997 120\n"Ab" 906 47\n"aB" 904 43\n"ab" 32 3\n',
        '"AB" "Ab" "aB" "ab"\n"maïs" 1997 906 904 32\n"wheat" 120 47 43 3\n',
        CROSSES + "both,2117,953,947,35\n",
        CROSSES.replace("ab\n", "ab\nall,2117,953,947,35\n"),
        CROSSES + "Mean,1058.5,476.5,473.5,17.5\nSD,1327.2,607.4,608.8,20.5\n",
        "ab,aB,year,Ab,AB,Cross\n32,904,1,906,1997,maïs\n3,43,2,47,120,wheat\n",
        "name,aabb,aaB_,A_bb,A_B_\nmaïs,32,904,906,1997\nwheat,3,43,47,120\n",
        "name,AB,AB %,Ab,aB,ab\nmaïs,1997,52.0,906,904,32\nwheat,120,56.3,47,43,3\n",
        "name,w,x,y,z,all\nmaïs,1997,906,904,32,3839\nwheat,120,47,43,3,213\n",
        "name,ab,aB,Ab,AB,remarks,by\n,plants,plants,plants,plants\n"
        "maïs,32,904,906,1997\nwheat,3,43,47,120\n",
        CROSSES.replace("AB,Ab,aB,ab", "both,first,second,neither"),
        CROSSES.lower(),
        CROSSES.partition("\n")[2],
        workbook(
            Notes=[["Sown in", 1913]],
            Data=[
                [],
                [None, "name", "AB", "Ab", "aB", "ab"],
                [None, "maïs", "1.997", 906, 904, 32],
                [None, "wheat", 120.0, 47, 43, 3],
            ],
        ),
    ],
    ids=lambda content: ascii(content[:4]),
)
def test_crosses_as_people_save_them(read, content):
    found = read("linkage", content)
    assert counts(found) == COUNTS
    assert list(found["name"]) == ["maïs", "wheat"]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CROSSES, "Took AB, Ab, aB, ab by name, from columns 'AB', 'Ab', 'aB', 'ab'."),
        (CROSSES.upper(), "Took AB, Ab, aB, ab by position, from columns 'AB', 'AB', 'AB', 'AB'."),
        (BARE, "Took AB, Ab, aB, ab by position, from columns 1, 2, 3, 4."),
        (BARE, "Read row 1, '1997 906 904 32', as data. If it is a header, give header=True."),
        (CROSSES + "Total,2117,953,947,35", "Left out row 4, as a summary of the others."),
        (CROSSES + "a,NA,NA,NA,NA\nb\n", "Missing values: left out rows 4, 5, 2 in all."),
        (CROSSES.replace("1997", "1.997"), "Read the count 1.997 as 1997."),
    ],
)
def test_the_reading_is_reported(read, content, note):
    found = read("linkage", content)
    assert counts(found) == COUNTS
    assert note in found.attrs["notes"]


def test_names_stay_text(read):
    body = '007,1,2,3,4\nNA,1,2,3,5\n#1,1,2,3,6\nsd,1,2,3,7\n"a\n\tb\x07",1,2,3,8\n,1,2,3,9\n'
    found = read("linkage", "name,AB,Ab,aB,ab\n" + body)
    assert list(found["name"]) == ["007", "NA", "#1", "sd", "a b", "row 7"]


def test_a_stated_encoding(read):
    content = CROSSES.replace("maïs", "маис").encode("cp1251")
    assert list(read("linkage", content, encoding="cp1251")["name"]) == ["маис", "wheat"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CROSSES.encode("utf-16"))))
    assert counts(readers.crosses("-")) == COUNTS


@pytest.mark.parametrize(
    "content",
    [
        *(PAIRS.replace("6388", count) for count in ("6388", '"6,388"', "6.388", "6 388")),
        PAIRS.partition("\n")[2],
        " Gene 1 ;GENE_2;Recombinants;N (flies);%\nA;B;453;6.388;7,09\nB;C;8;442;1,81\n",
        "total,crossovers,first,second\n6388,453,A,B\n442,8,B,C\n",
        "left,right,crossovers,total\nA,B,453,6388\nB,C,8,442\n",
        *(PAIRS + f"{label},461,6830\n" for label in ("Total,", "Total,Total", "Total,-")),
    ],
)
def test_pairs_as_people_save_them(read, content):
    found = read("map", content)
    assert genes(found) == [["A", "B"], ["B", "C"]]
    assert numbers(found) == [[453, 8], [6388, 442]]
    assert found.attrs["missing"] == 0


def test_any_word_or_number_can_name_a_gene(read):
    body = "NA,null,1,10\nnull,1,2,20\nsum,1,3,30\n"  # the last pair is the sum of the others
    found = read("map", "first,second,crossovers,total\n" + body)
    assert genes(found) == [["NA", "null", "sum"], ["null", "1", "1"]]
    sheet = [["first", "second", "crossovers", "total"], [1, 2, 3, 40]]
    assert genes(read("map", workbook(Sheet=sheet))) == [["1"], ["2"]]


def beside(header, row):
    return header + "".join(row.format(value, i) for i, value in enumerate(COLUMN.split(), 1))


@pytest.mark.parametrize(
    "content",
    [
        COLUMN,
        COLUMN.replace(".", ","),
        COLUMN.replace(".", ",").replace("1234", "1.234"),
        COLUMN.replace("1234", "1,234"),
        COLUMN.replace("-", "−"),
        COLUMN.replace("1.5", "１．５"),
        "length\n" + COLUMN.replace(".", ","),
        "Crabs, 1893\n\ncarapace length\n(mm)\n" + COLUMN,
        "# Exported: 2024\nlength, mm\n" + COLUMN,
        "Crabs from Naples to Plymouth\n" + beside("crab,length\n", "c{1},{0}\n"),
        "Crabs from Naples to Plymouth\n" + beside("crab length\n", "c{1} {0}\n"),
        "mass\n" + COLUMN.replace("\n", " g\n"),
        "Site,Plymouth\nYear,1892\n\n" + beside("crab,length\n", "c{1},{0}\n"),
        "Year:,1892\n" + beside("crab,length\n", "c{1},{0}\n"),
        beside('"x"\n', '"{1}" {0}\n'),
        beside('"x"\n', '"{1}",{0}\n'),
        beside("x sex\n", "{0} m\n").replace("7 m", "7 f"),
        beside("crab,length\n", "#{1},{0}\n"),
        beside("crab,length\n", "c{1},{0}\n") + "\nAvg,248.18\nSD,551.4\nN,5\nMax,1234.5\n",
        beside("crab,length\n", "c{1},{0}\n") + "Total,1240.875\nn,5\n",
        beside("crab;length\n", "c{1};{0}\n").replace(".", ","),
        beside("crab,length\n", 'c{1},"{0}"\n').replace(".", ","),
        beside("frequency,length\n", "every week,{0}\n"),
        beside("date,length\n", "2024-01-0{1},{0}\n"),
        beside('"","x"\n', '"{1}",{0}\n'),
        beside("id, Value \n", "{1},{0}\n"),
        beside("statistic,length\n", "mean,{0}\n"),
        workbook(Sheet=[["length"], *([value] for value in VALUES)]),
    ],
    ids=lambda content: ascii(content[:8]),
)
def test_values_as_people_save_them(read, content):
    found = read("mixture", content)
    assert numbers(found) == [VALUES]
    assert found.attrs["missing"] == 0


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("value,count\n1,5\n2,25\n3,4\nTotal,34\n", {}, [[1, 2, 3], [5, 25, 4]]),
        (
            "mm;Frequency\n1,5;1.250\n2;25\n3;4\n;1.279\n",
            {"totals": "drop"},
            [[1.5, 2, 3], [1250, 25, 4]],
        ),
        ("value count\n1 100\n2 250\n", {}, [[1, 2], [100, 250]]),
        ("value,count\n1,5\n2,6\n4,7\n7,18\n", {"totals": "drop"}, [[1, 2, 4], [5, 6, 7]]),
        (
            "lower,upper,count\n,1,5\n1,2,6\n2,,7\n,,18\n",
            {"totals": "drop"},
            [[-INF, 1, 2], [1, 2, INF], [5, 6, 7]],
        ),
        ("From,To,N\n-Inf,1,5\n1,∞,7\nTotal,,12\n", {}, [[-INF, 1], [1, INF], [5, 7]]),
        ("a,Body Mass (g)\n1,2\n3,2\n", {"column": "body_mass"}, [[2, 2]]),
        ("x (mm),x (in)\n1,2\n3,5\n2,4\n", {"column": "x (in)"}, [[2, 5, 4]]),
        ("id,2023,2024\na,1,2\nb,3,5\nc,2,4\n", {"column": "2024"}, [[2, 5, 4]]),
        ("1.5,2\n3.5,5\n2.5,4\n", {"column": "2"}, [[2, 5, 4]]),
        ("1,5\n2,5\n7,5\n", {"decimal": "comma"}, [[1.5, 2.5, 7.5]]),
        ("x\n1,234\n987\n", {"decimal": "point"}, [[1234, 987]]),
        ("x\n1,234\n987\n", {"decimal": "comma"}, [[1.234, 987]]),
        ("x\n1.234\n987\n", {}, [[1.234, 987]]),
        (
            "x,n\nunder 5 cm,2\n5cm to 10cm,3\n10+ cm,4\n",
            {},
            [[-INF, 5, 10], [5, 10, INF], [2, 3, 4]],
        ),
        ("plot,x\n1-2,5\n1-3,4\n", {"count": "none"}, [[5, 4]]),
        ("Counts\nmm,n\n1,5\n2,25\n3,4\n", {}, [[1, 2, 3], [5, 25, 4]]),
        ("Frequency table\nmm\tn\n1\t5\n2\t25\n3\t4\n", {}, [[1, 2, 3], [5, 25, 4]]),
        ("count (n),length (mm)\n5,1\n25,2\n", {}, [[1, 2], [5, 25]]),
        ("value,n\n30,4\n20,9\n10,2\n", {}, [[30, 20, 10], [4, 9, 2]]),
        ("mm,Number of fish\n1.5,4\n2.5,9\n", {}, [[1.5, 2.5], [4, 9]]),
        ("mm,count,%,cumulative\n1.5,4,40,4\n2.5,6,60,10\n", {}, [[1.5, 2.5], [4, 6]]),
        ("n,value\n1,7\n2,3\n3,7\n4,8\n5,2\n", {}, [[7, 3, 7, 8, 2]]),
        (MONTHS, {"count": "May"}, [[10, 12, 14, 16], [5, 9, 2, 0]]),
        (MONTHS, {"column": "mm", "count": 3}, [[10, 12, 14, 16], [1, 7, 8, 3]]),
        (MONTHS, {"column": "mm", "count": "none"}, [[10, 12, 14, 16]]),
        ("value,frequency\n1,0.25\n2,0.7\n3,0.05\n", {"total": 40}, [[1, 2, 3], [10, 28, 2]]),
        ("mm,share\n1,25%\n2,70%\n3,5%\n", {"total": 20}, [[1, 2, 3], [5, 14, 1]]),
        ("value,count\n1,2500.5\n2,7501.5\n", {"total": 8}, [[1, 2], [2, 6]]),
        ("mm,freq\n5,2\n7,3\ninf,4\n", {}, [[-INF, 5, 7], [5, 7, INF], [2, 3, 4]]),
        ("upper,count\n5,2\n7,3\n9,4\n", {}, [[-INF, 5, 7], [5, 7, 9], [2, 3, 4]]),
        ("age,n\n0-4,3\n5–9,5\n10 to 14,1\n", {}, [[0, 5, 10], [4, 9, 14], [3, 5, 1]]),
        ('"","x","Freq"\n"1","(-1,0.5]",3\n"2","(0.5,2]",5\n', {}, [[-1, 0.5], [0.5, 2], [3, 5]]),
        ("x;n\n-2--1,5;3\n-1,5-0;5\n", {}, [[-2, -1.5], [-1.5, 0], [3, 5]]),
        (
            "<5,2\n5-9,3\n10-14,4\n15+,1\n",
            {"count": 2},
            [[-INF, 5, 10, 15], [4, 9, 14, INF], [2, 3, 4, 1]],
        ),
        ("x,n\n≤5,2\n6-9,3\n>9,4\nAll,9\n", {}, [[-INF, 6, 10], [5, 9, INF], [2, 3, 4]]),
        ("value,count\n1,5\n2,-\n3,4\n", {"missing": "zero"}, [[1, 2, 3], [5, 0, 4]]),
        ("1\n2\n3\n4\n10\n", {"totals": "keep"}, [[1, 2, 3, 4, 10]]),
        ("1\n2\n3\n4\n10\n", {"totals": "drop"}, [[1, 2, 3, 4]]),
        ("id,x\na,1\nb,2\nMean,9\n", {"totals": "keep"}, [[1, 2, 9]]),
        ("id,x\na,1\nb,2\nMean,9\nCV,3\n", {"totals": "drop"}, [[1, 2]]),
        ("id,x\na,1\nb,2\nA total,3\nc,4\nd,5\nB total,9\nTotal,12\n", {}, [[1, 2, 4, 5]]),
        (
            "size,x\nLow,1\nHigh,3\nAverage,2\nAverage,7\nLow,4\nAverage,8\n",
            {},
            [[1, 3, 2, 7, 4, 8]],
        ),
        ("who,x\nAnn,1\nMax,5\nBob,3\n", {}, [[1, 5, 3]]),
        (",id,sex,x\n,1,f,2.5\n,2,m,1\n,3,f,4\n,Mean,,2.5\n", {"column": "x"}, [[2.5, 1, 4]]),
        ("1.5\n2\n3\n4\n10\n", {}, [[1.5, 2, 3, 4, 10]]),
        ("id,x\na,1\nb,3\nMean,2\nSD,1.4\nc,4\nd,8\nMean,6\nSD,2.8\n", {}, [[1, 3, 4, 8]]),
        ("2019\n7\n5\n", {"header": True}, [[7, 5]]),
        ("Weights\n\n2019\n7\n5\n", {"header": True}, [[7, 5]]),
        ("x\n7\n5\n", {"header": True}, [[7, 5]]),
        ("id,2019\na,7\nb,5\n", {"header": False}, [[2019, 7, 5]]),
        ("id,mass\n7,5 g\n8,7 g\n9,6 g\n", {"column": "mass"}, [[5, 7, 6]]),
        ("Details,Values\nage,n\n0-4,3\n5-9,5\n", {}, [[0, 5], [4, 9], [3, 5]]),
        (workbook(A=[["value"], *[[1.5]] * 10], B={"CZ999999": 1}), {}, [[1.5] * 10]),
        ("1\n2\n3\n", {}, [[1, 2, 3]]),
        ("5\n-3\n4\n-4\n2\n", {}, [[5, -3, 4, -4, 2]]),
        (workbook(A=[[1], [2]], B=[[3.125], [4]]), {"sheet": "B"}, [[3.125, 4]]),
    ],
    ids=lambda part: ascii(part)[:12],
)
def test_layouts_of_a_mixture(read, content, options, expected):
    assert numbers(read("mixture", content, **options)) == expected


def test_decimal_commas_with_no_header_are_reported(read):
    assert read("mixture", "3,5\n1,25\n3,75\n").attrs["notes"] == [
        "Read row 1, '3,5', as data. If it is a header, give header=True."
    ]


def test_missing_values_are_counted(read):
    found = read("mixture", 'x\nNA\n1.5\n\n""\nnan\n#N/A\n-\n2.5\n\n\n')
    assert (numbers(found), found.attrs["missing"]) == ([[1.5, 2.5]], 6)
    assert found.attrs["notes"][-1] == "Missing values: left out rows 2, 4, 5, 6, 7, ..., 6 in all."
    assert read("mixture", "sex,x\nM,1.5\nF,NA\n\nM,\nF,2.5\n").attrs["missing"] == 2
    assert read("mixture", "NA\n1.5\n2.5\n").attrs["missing"] == 1


REFUSALS = [
    ("linkage", "", "the file is empty"),
    ("linkage", "name,AB,Ab,aB,ab\n", "found no rows of numbers. The file needs one cross a row"),
    ("linkage", b"PK\x03\x04broken", "not a workbook that can be read"),
    ("linkage", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not CSV|no rows of numbers"),
    ("linkage", CROSSES.replace("47", "-47"), "row 3, column 'Ab': '-47' is negative"),
    ("linkage", CROSSES.replace("43", "4.5"), "row 3, column 'aB': '4.5' is fractional"),
    ("linkage", CROSSES.replace("43", "0.430"), "row 3, column 'aB': '0.43' is fractional"),
    ("linkage", CROSSES.replace("43", "1e16"), "row 3, column 'aB': '1e.16' is too large"),
    ("linkage", CROSSES.replace("43", "4_3"), "row 3, column 'aB': '4_3' is not a number"),
    ("linkage", BARE.replace("906", "9o6") + BARE, "row 1, column 2: '9o6' is not a number"),
    ("linkage", CROSSES + "x,0,0,0,0\n", "row 4, columns 'AB', .*: the cross has no offspring"),
    ("linkage", CROSSES.replace("1997", "1,997"), "row 2 has 6 cells, but the table has 5"),
    ("linkage", "AB,Ab,aB,ab,note\n1,2,3,4,\n1,997,2,3,4,\n1,2,3,5,\n", "row 3 has 6 cells"),
    ("linkage", "id AB Ab aB ab yr\n1 2 3 4 5 6\n1 2 3   5 6\n", "row 3 has 5 cells"),
    ("linkage", CROSSES.replace("wheat", '"wheat') + BARE, "row 3: a quotation mark"),
    ("linkage", "AB,Ab,aB,total\n1,2,3,7\n", "found 3 columns of counts"),
    ("linkage", "1,120,47,43,3\n2,627,27,17,214\n", "found 5 columns of counts"),
    ("linkage", "120.000,47.000,43.000,3.000\n", "may have a decimal mark or a thousands"),
    ("linkage", workbook(S=[[], [None, 6.388, 1, 2, 3]]), "row 2, column 2: '6.388' is fraction"),
    ("map", PAIRS + "A,C,50,40\n", r"row 4, columns .*: more crossovers \(50\) than flies \(40\)"),
    ("map", PAIRS + "A,C,0,0\n", "row 4, column 'total': the total is zero"),
    ("map", PAIRS + "A,A.,1,9\n", "row 4, columns 'first', 'second': a gene is paired with itself"),
    ("map", PAIRS.replace("total", "parental"), "found no column named total"),
    ("map", "first,second,total,crossovers,Total\nA,B,9,1,9\n", "two columns named 'total'"),
    ("map", "first,second,crossovers,total\nA,,1,9\n", "row 2, column 'second': the gene is not"),
    ("map", "flies,class\n40,ABC\n,abc\n3,aBC\n", "row 3, column 'flies': the count is missing"),
    ("map", PAIRS + "b,C,1,9\n", "'B' and 'b' differ only in case: give case="),
    ("map", PAIRS + '",C,1,9\n",D,2,9\n', "row 4: a quotation mark .* ditto"),
    ("map", PAIRS + ",,461,6830\n", "row 4 is the sum of the others. Give totals="),
    ("map", PAIRS.replace("overs", "overs (%)"), "holds percentages.* total=N"),
    ("linkage", CROSSES + ",2117,953,947,35\n", "row 4 is the sum of the others. Give totals="),
    ("linkage", CROSSES + "Total,1,1,1,1\n", "row 4 is labelled 'Total', but .* totals="),
    (
        "linkage",
        CROSSES.replace("43", "–"),
        "row 3, column 'aB': the count is missing, .* missing=",
    ),
    ("linkage", "AB %,Ab %,aB %,ab %\n56,19,19,6\n", "'AB %' holds percentages.* total=N"),
    ("linkage", "56%,19%,19%,6%\n", "holds percentages.* total=N"),
    (
        "linkage",
        "F2,9,3,3,1\nmine,90,31,28,11\n",
        "row 1, .* may be a header or data: give header=",
    ),
    ("mixture", "id,2019\na,7\nb,5\n", "may be a header or data"),
    ("mixture", "1\n2\n3\n4\n10\n", "row 5 is the sum of the others. Give totals="),
    ("mixture", "value,count\n1,5\n2,\n3,4\n", "row 3, column 'count': the count is missing"),
    ("mixture", "value,frequency\n1,0.25\n2,0.75\n", "row 2, .* is fractional.* total=N"),
    ("mixture", "age,income\n10-19,3\n20-29,5\n", "'income' may hold the counts of column 'age'"),
    ("mixture", "<5,2\n5-9,3\n10-14,4\n15+,1\n", "column 2 may hold the counts of column 1"),
    ("mixture", "age,n\n0-4,3\n5-9,5\n10-14,2\n,4\n", "row 5, column 'age': '' is not a class"),
    ("mixture", "g;n\n1.000-1.499;3\n1.500-1.999;5\n", "row 2, .* or a thousands mark"),
    ("mixture", "mm,count\n1.5,\n2.5,\n", "row 2, column 'count': the count is missing"),
    ("mixture", "who,x\nAnn,1\nBob,5\nMax,3\n", "row 4 is labelled 'Max', but .* totals="),
    ("mixture", "value,%,cumulative %\n1,12.5,12.5\n2,87.5,100\n", "may hold the counts"),
    ("mixture", "value,count\n" + "1,1e15\n" * 1001, "row 1002, .* takes the total over 1e.18"),
    ("mixture", "value,n\n7,2\n7,9\n3,4\n", "'n' may hold the counts"),
    ("mixture", "no,mass\n104,7.1\n117,2.5\n121,3.3\n", "'no' may hold the counts"),
    ("mixture", "x\n1.5\n2\nTRUE\n", "row 4, column 'x': 'TRUE' is not a number"),
    ("mixture", "x\n1 g\n2 g\n3 kg\n", "row 4, column 'x': '3 kg' is not a number"),
    ("mixture", MONTHS, "several columns hold numbers: .* count=NAME"),
    ("mixture", "x\n1 164\n2 170\n3 158\n", "may be one number or two"),
    ("mixture", "id,x\na,7\nb,2\n\nid,x\nc,3\nd,4\ne,5\n", "row 5, column 'x': 'x' is not a"),
    ("mixture", 'kind,x\nfir,1\n",2\n",3\noak,4\n', "row 3: a quotation mark .* ditto"),
    ("mixture", workbook(S=[["x"], [1], [2], ["=A2*2"]]), r"no stored value \(row 4\)"),
    ("mixture", workbook(S={"A1": 1, "CZ999999": 1}), "999,999 rows by 104 columns: the limits"),
    ("mixture", "1," * 20_000, "20,001 columns: the limits are 16,384 columns"),
    (
        "mixture",
        "a," * 398 + "count,value\n" + ("1," * 399 + "1\n") * 7 + "1\n" * 260_000,
        "100,000,000 cells",
    ),
    ("mixture", "x,y\n1,2\n3,4\n", "several columns hold numbers: .* 'x', 'y', with column=NAME"),
    ("mixture", "value,Anzahl\n1,2\n3,4\n", "'Anzahl' may hold the counts of column 'value'"),
    ("mixture", "id,mass\n1,5 g\n2,7 g\n3,4 g\n", "several columns hold numbers"),
    ("mixture", "id,mass\n1,5 oka\n2,7 oka\n3,4 oka\n", "found no column of values"),
    ("mixture", "class,count\nlow,3\nhigh,5\n", "found no column of values: name"),
    ("mixture", "x\n1.5\n2.5\nMean\n2\n", "row 4, column 'x': 'Mean' is not a number"),
    ("mixture", workbook(S=[[1.5], ["#DIV/0!"], [2]]), "row 2, column 1: '#DIV/0!' is not a"),
    ("mixture", "1,5\n2,25\n3,4\n", "row 1: '1,5' may be one number or two"),
    ("mixture", "x\n1,234\n987\n", "row 2, column 'x': '1,234' may have a decimal mark or a"),
    ("mixture", "id;x\na;1.234\nb;987\n", "row 2, column 'x': '1.234' may have a decimal mark"),
    ("mixture", "x\n1.5\n2.5\n3,5\n", "row 4, .* where the decimal mark is a point"),
    ("mixture", "x\n1.5\n-inf\n", "row 3, column 'x': '-inf' is infinite"),
    ("mixture", "x\n<0.5\n1.5\n2.5\n", "row 2, column 'x': '<0.5' is not a number"),
    ("mixture", "x\nabout 5\n1\n2\n", "row 2, column 'x': 'about 5' is not a number"),
    ("mixture", "#DIV/0!\n1.5\n2.5\n", "row 1, column 1: '#DIV/0!' is not a number"),
    ("mixture", "x\n1.5\n2.5\nx\n3.5\n", "row 4, column 'x': 'x' is not a number"),
    (
        "mixture",
        "value,count\n1.5,2.125\n2.5,3\n",
        "row 2, column 'count': '2.1250?' is fractional",
    ),
    (
        "mixture",
        "lower,upper,count\n0,2,5\n1,3,5\n",
        "row 3, .* 1 to 3 overlaps the one that ends at 2",
    ),
    ("mixture", "lower,upper,count\n0,2,5\n3,2,5\n", "row 3, .* 3 to 2 does not run upwards"),
    ("map", "x\n" * 300_000, "the file has 300,000 lines: the limit is 200,000 rows"),
]


@pytest.mark.parametrize(("command", "content", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals_name_the_cause(read, command, content, message):
    with pytest.raises(DataError, match=message):
        read(command, content)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("x,y\n1,2\n", {"column": "z"}, "there is no column 'z': choose from columns 'x', 'y'"),
        ("x,y\n1,2\n", {"column": "3"}, "there is no column '3'"),
        (COLUMN, {"sheet": "A"}, "sheet=NAME is for a workbook"),
        (COLUMN, {"totals": "yes"}, "totals must be one of keep, drop"),
        (COLUMN, {"colum": "x"}, "an option must be one of"),
        ("value,count\n1,5\n2,NA\n3,4\n", {"missing": "drop"}, "the count is missing.* fill it in"),
        (COLUMN, {"total": 9}, "found no column of counts"),
        (MONTHS, {"column": "mm"}, "columns 'May', 'June' may hold the counts"),
        (COLUMN, {"encoding": "runic"}, "not runic text"),
        (workbook(A=[[1]]), {"sheet": "B"}, "there is no sheet 'B': the sheets are A"),
    ],
    ids=lambda part: ascii(part)[:12],
)
def test_options_that_do_not_suit_the_file(read, content, options, message):
    with pytest.raises(DataError, match=message):
        read("mixture", content, **options)


def ods(*rows):
    """Each row is how often it is repeated, how many empty cells it starts with, and a value."""
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        + f'<table:table-cell table:number-columns-repeated="{blanks}"/>' * bool(blanks)
        + f'<table:table-cell office:value-type="float" office:value="{value}"/>' * bool(value)
        + '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
        for times, blanks, value in rows
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    return buffer.getvalue()


def test_an_ods_workbook_is_measured_out_to_its_last_value(read):
    padded = ods((1, 0, 1.5), (2, 0, 7), (1_000_000, 0, None))
    assert numbers(read("mixture", padded)) == [[1.5, 7, 7]]
    with pytest.raises(DataError, match="1,000,000 rows by 81 columns, and the limit"):
        read("mixture", ods((1, 0, 1.5), (999_998, 0, None), (1, 80, 7)))


def test_an_xls_workbook_is_measured_before_it_is_loaded(read):
    sheet = struct.pack("<HHIIHHH", 0x200, 14, 0, 30_000, 0, 100, 0)  # its DIMENSIONS record
    with pytest.raises(DataError, match="not a workbook that can be read"):
        read("mixture", b"\xd0\xcf\x11\xe0" + sheet)
    with pytest.raises(DataError, match="30,000 rows by 100 columns, and the limit for all"):
        read("mixture", b"\xd0\xcf\x11\xe0" + 2 * sheet)


def test_a_zip_file_is_no_workbook(read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", COLUMN)
    with pytest.raises(DataError, match="not a workbook"):
        read("mixture", buffer.getvalue())


def test_the_size_limit(tmp_path):
    with (tmp_path / "sparse.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(DataError, match="too large: the limit is 1,000,000,000 bytes"):
        readers.observations(file.name)


def test_rules_hold_far_down_a_file(read):
    body = "value\n" + "0.5\n1.5\n" * 2000
    found = read("mixture", body + "NA\n1,234.5\n")
    assert (len(found), found.loc[4003, "value"], found.attrs["missing"]) == (4001, 1234.5, 1)
    with pytest.raises(DataError, match="row 4002, column 'value': '2,5'"):
        read("mixture", body + "2,5\n")
    with pytest.raises(DataError, match="row 1001 has 5 cells"):
        read("linkage", BARE * 500 + "1,997,906,904,32\n")


def test_a_named_cross_is_data_whatever_it_adds_up_to(read):
    found = read("linkage", CROSSES + "# 3,2117,953,947,35\n")
    assert list(found["name"]) == ["maïs", "wheat", "# 3"]
    assert "Row 4 is the sum of the others" in found.attrs["notes"][-1]


def test_a_dash_is_zero_or_unknown_as_asked(read):
    content = CROSSES + "peas,60,20,21,-\n"
    assert counts(read("linkage", content, missing="zero")) == [*COUNTS, [60, 20, 21, 0]]
    dropped = read("linkage", content, missing="drop")
    assert (counts(dropped), dropped.attrs["missing"]) == (COUNTS, 1)


def test_percentages_with_their_totals(read):
    shares = "name,AB (%),Ab (%),aB (%),ab (%),plants\nx,50,25,20,5,200\ny,55,20,15,10,20\n"
    assert counts(read("linkage", shares, total="plants")) == [[100, 50, 40, 10], [11, 4, 3, 2]]
    assert counts(read("linkage", shares, total=20))[0] == [10, 5, 4, 1]
    pairs = "first,second,crossovers %,total\nA,B,2.5,200\n"
    assert numbers(read("map", pairs, total="total")) == [[5], [200]]


def test_case_tells_genes_apart_or_not_as_asked(read):
    content = PAIRS + "b,C.,1,9\n"
    assert genes(read("map", content, case="keep")) == [["A", "B", "b"], ["B", "C", "C"]]
    assert genes(read("map", content, case="ignore")) == [["A", "B", "B"], ["B", "C", "C"]]


def test_the_classes_of_a_three_point_cross(read):
    found = read("map", "class,flies\n+ + +,40\nv + ct,3\nv cv ct,38\nTotal,81\n")
    assert found.to_numpy().tolist() == [["+ + +", 40], ["v + ct", 3], ["v cv ct", 38]]
    found = read("map", "v,cv,ct,n\n+,+,+,40\n-,+,-,3\n")
    assert found.to_dict("list") == {
        "v": ["+", "-"],
        "cv": ["+", "+"],
        "ct": ["+", "-"],
        "count": [40, 3],
    }


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=4),
    marks=st.sampled_from([",.", ".,", "\u202f.", " ,", "'."]),
    separator=st.sampled_from(";\t|"),
)
def test_grouped_numbers_read_back(tmp_path_factory, cents, marks, separator):
    spelt = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    path = tmp_path_factory.getbasetemp() / "grouped.csv"
    path.write_text("".join(f"a{separator}{text}\n" for text in ["value", *spelt]), "utf-8")
    assert list(readers.observations(path)["value"]) == [each / 100 for each in cents]
