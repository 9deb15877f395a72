"""The files in `workbooks/` were saved by LibreOffice Calc 7.4, from made-up cells."""

import re
import struct
import zipfile
from datetime import date
from pathlib import Path

import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from emage_cluster.core.errors import UserError
from emage_cluster.formats.table import read_records, read_table
from tests.visitor import zipped

SAVED = Path(__file__).with_name("workbooks")
each_format = pytest.mark.parametrize("suffix", ["xls", "ods"])


@each_format
def test_every_kind_of_cell_is_read_as_it_is_shown(suffix):
    """The table stands at B2, after a hidden sheet. Its errors come from formulas."""
    records = read_records(SAVED / f"cells.{suffix}", required=["ID"])
    assert [(line, *cells.values()) for line, cells in records] == [
        (3, "007", "1.5", "#N/A", "4", "2024-03-01"),
        (4, "Krüppel", "0.123456789012345", "-3", "#DIV/0!", "2024-09-02"),
    ]


@each_format
def test_an_error_is_no_gap_but_na_is(suffix):
    table, _ = read_table(SAVED / f"cells.{suffix}", id_column="ID", data_columns="a,b")
    assert_array_equal(table.values, [[1.5, nan], [0.123456789012345, -3]])
    with pytest.raises(UserError, match=r"'Data', row 4, column 5 .* '#DIV/0!'"):
        read_table(SAVED / f"cells.{suffix}")


@each_format
def test_a_far_cell_is_refused(suffix):
    with pytest.raises(UserError, match="as far as row 60,003 and column 256"):
        read_table(SAVED / f"far.{suffix}")


def test_an_xls_whose_sectors_form_a_circle_is_refused(saved):
    chain, circle = struct.pack("<4i", 1, 2, 3, 4), struct.pack("<4i", 1, 2, 3, 0)
    with pytest.raises(UserError, match="damaged"):
        read_table(saved((SAVED / "cells.xls").read_bytes().replace(chain, circle)))


def test_a_number_too_large_for_its_date_format_stays_a_number(monkeypatch):
    monkeypatch.setattr("emage_cluster.formats.table.workbook._LAST_DAY", 45_000)
    records = read_records(SAVED / "cells.xls", required=["ID"])
    assert [[*cells.values()][-1] for _, cells in records] == ["45352", "45537"]


def test_a_formula_on_a_later_sheet_does_no_harm(workbook):
    table, _ = read_table(workbook([["ID", "a"], ["g", 1], ["h", 2]], [["=1+1"]]))
    assert table.values.tolist() == [[1], [2]]


@pytest.mark.parametrize("part", ["content.xml", "META-INF/manifest.xml"])
def test_an_ods_that_ends_at_any_tag_is_refused(saved, part):
    with zipfile.ZipFile(SAVED / "cells.ods") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    for tag in re.finditer(rb"<", parts[part]):
        with pytest.raises(UserError, match="damaged"):
            read_table(saved(zipped(parts | {part: parts[part][: tag.start()]})))


def test_a_binary_workbook_is_refused(saved):
    with pytest.raises(UserError, match=r"save it as \.xlsx"):
        read_table(saved(zipped({"xl/workbook.bin": b""})))


def test_a_workbook_keeps_every_digit_and_skips_a_sheet_of_notes(workbook):
    rows = [["Title"], [], [None, "ID", 0, 0.5], [None, 7, 0.1234567890123456, "#N/A"]]
    table, report = read_table(workbook([["Notes"]], [*rows, [None, "007", 1e-12, "2"]]))
    assert (table.rows.ids, table.columns.ids) == (["7", "007"], ["0", "0.5"])
    assert_array_equal(table.values, [[0.1234567890123456, nan], [1e-12, 2]])
    assert "sheet 'S2'" in str(report)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["ID", "a"], ["g", 1], [date(2024, 9, 2), 2]], "row 3, column 1: found the date"),
        ([["ID", "a", date(2024, 9, 2)], ["g", 1, 2]], "row 1, column 3: found the date"),
        ([["ID", "a"], ["g", 1], ["h", date(2024, 5, 1)]], "row 3, column 2 .* '2024-05-01'"),
        ([["ID", "a"], ["g", 1], ["h", "#DIV/0!"]], "row 3, column 2 .* '#DIV/0!'"),
        ([["ID", "a"], *[[]] * 20_000, {"XFD": 1}], "row 20,002 and column 16,384"),
        ([["ID", "a"], ["g", 1], ["h", "=B2*2"]], "row 3, column 2: found a formula without"),
        ([["ID", "a", "b"], ["g", 1, "=B2"], ["h", 2, "=B3"]], "row 2, column 3: found a formula"),
        ([["ID", "a"], ["=UPPER(B2)", 1]], "row 2, column 1: found a formula"),
    ],
)
def test_a_fault_in_a_workbook_is_named(workbook, rows, message):
    with pytest.raises(UserError, match=message):
        read_table(workbook(rows))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ('<c t="n" r="XFD900000">', "row 900,000 and column 16,384"),
        ("<c r = 'xfd900000'>", "row 900,000 and column 16,384"),
        ('<c r="ABCDEFG2">', "damaged"),
    ],
)
def test_a_far_cell_is_refused_however_it_is_spelt(workbook, saved, cell, message):
    """fastexcel would end the process, for want of memory."""
    with zipfile.ZipFile(workbook([["ID", "a"], ["g", 1], ["h", 2]])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(rb'<c r="B2"[^>]*>', cell.encode(), parts[sheet])
    with pytest.raises(UserError, match=message):
        read_table(saved(zipped(parts)))
