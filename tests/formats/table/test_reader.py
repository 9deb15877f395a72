import csv
import gzip
import io
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.table import read_table

CLEAN = "ID\ta\tb\tc\nSEPT2\t1.5\t-2\t3\n1e5\t0.25\t\t1200.5\n007\t4\t5\t6\nNA\t7\t8\t\n"
IDS = ["SEPT2", "1e5", "007", "NA"]
VALUES = [[1.5, -2, 3], [0.25, nan, 1200.5], [4, 5, 6], [7, 8, nan]]
COMMAS = CLEAN.replace("\t", ",")
GERMAN = CLEAN.replace("\t", ";").replace(".", ",")

AS_SAVED = {
    "clean": CLEAN,
    "commas": COMMAS,
    "decimal commas": GERMAN,
    "decimal commas and tabs": CLEAN.replace(".", ","),
    "thousands": CLEAN.replace("1200", "1,200"),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "spaces after commas": COMMAS.replace(",", ", "),
    "spaces around numbers": CLEAN.replace("\t5\t", "\t 5 \t"),
    "minus sign": CLEAN.replace("-", "−"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', COMMAS),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1).replace("6\n", "6\r\n"),
    "no last line end": CLEAN[:-1],
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "empty corner": CLEAN[2:],
    "R's header": CLEAN[3:].replace("\t\n", "\tNA\n"),
    "R's header with gaps": CLEAN[3:],
    "header starts with #": "#" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n").replace("6\n", "6\n\t\t\t\n  \n"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "trailing tab in the header": CLEAN.replace("\n", "\t\n", 1),
    "trailing tabs below the header": CLEAN.replace("\n", "\t\n").replace("c\t", "c"),
    "margin and spacer": re.sub(r"(?m)^([^\t\n]+)\t", r"\t\1\t\t", CLEAN),
    "titles": "Heat shock, 2024; raw\nRun\t5\n\n" + CLEAN,
    "padded titles": "Heat shock,,,\nBy,me,,\n,,,\n" + COMMAS,
    "groups above the header": ",treated,,control\n" + COMMAS,
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# a, b, c, d\n" + COMMAS.replace("007", "# x, y\n007") + "#end\n",
    "closing comment": CLEAN + "\n# end\n\n",
    "totals": CLEAN + "Total\t12.75\t11\t1209.5\n",
    **{
        f"gap as {word}": CLEAN.replace("\t\t", f"\t{word}\t")
        for word in ["NA", "NaN", "nan", "null", "NULL", "?", "#N/A", "n/a", " "]
    },
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_every_saved_form_gives_the_clean_table(saved, form):
    table, report = read_table(saved(AS_SAVED[form]))
    assert (table.rows.ids, table.columns.ids, table.rows.labels) == (IDS, ["a", "b", "c"], {})
    assert_array_equal(table.values, VALUES)
    assert table.values.flags.c_contiguous and table.values.flags.writeable
    assert (report.rows, report.columns, report.missing) == (4, 3, 2)


LONG = "ID\ta\tb\n" + "g\t1.5\t2\n" * 300


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.25", "0.2S"), r"line 3, column 2 \('a'\): found '0.2S'"),
        (CLEAN.replace("\t5\t", "\t#DIV/0!\t"), "line 4, column 3 .* '#DIV/0!'"),
        (LONG + "\n# note\ng\t1\tx\n", "line 304, column 3 .* 'x'"),
        (LONG + "g\t-Inf\t1\n", "line 302, column 2 .* finite"),
        (LONG + "g\t1e999\t1\n", "line 302, column 2 .* finite"),
        (LONG + "g\t1,5\t1\n", "line 302, .* a decimal point"),
        (LONG + "g\t1\n", "line 302: found 2 cells .* expected 3"),
        (LONG + "g\t1\t2\t3\n", "line 302: found 4 cells .* expected 3"),
        (LONG + "\t1\t2\n", "line 302, .* expected an ID"),
        ("ID\ta\ng\t1\n\t2\nfootnote\n", "line 4: found 1 cell"),
        ("ID\ta\tb\ng\t1.2.3\t2\n", "found '1.2.3'"),
        ("ID\ta\tb\ng\tO.5\t2\nh\t\t3\n", "found 'O.5'"),
        ("ID\ta\tb\ng\t1\tx\n", "found 'x'"),
        ("ID\ta\tb\ng\t5%\t1\nh\t7%\t2\n", "found '5%'"),
        ("ID\ta\tb\ng\tn.d.\t1\nh\tn.d.\t2\ni\t3\t2\n", "found 'n.d.'"),
        ("ID\ta\tb\ng\t1,234\t523\n", "found '1,234'.* decimals or for thousands"),
        ("ID;a;b\ng;1.234;523\n", "found '1.234'.* decimals or for thousands"),
        ("ID;a;b\ng;1,5;2,5\nh;1.5;3\n", "found '1.5'; expected a decimal comma"),
        ("ID,a\ng,1,5\nh,2,5\n", "line 2: found 3 cells"),
        ("ID,a,b,\ng,1,2,\nh,1,2,5\ni,1,2,\n", "line 3, column 4: .* beyond the last title"),
        ('ID,a\n"g,1\nh,2\n', "line 2: found a quote that is never closed"),
        ('ID,NAME,a\ng,x,1\nh,"', "line 3: found a quote that is never closed"),
        ('ID,a,NAME\ng,1,x\nh,2,"', "line 3: found a quote that is never closed"),
        ("Shh\t0.5\t-1\nPax6\t2\t3\n", "line 1: found numbers where the column titles"),
        ("a\tb\n0.5\t1\n1.5\t2\n", "line 2, column 1 .* expected an ID"),
        ("a\tb\tgene\n50\t1\tg\n7\t2\th\n", "line 2, column 1 .* expected an ID"),
        ("ID\ta\nEWEIGHT\t1\nEWEIGHT\t2\ng\t1\n", "line 3, .* only one such row"),
        ("ID\ta\nEWEIGHT\t1\n", "no rows of values"),
        ("#1.2\n3\t1\nName\tDescription\ta\ng\tna\t1\n", "found 1 row; expected 3"),
        ("ID\tkind\ng\tx\nh\ty\n", "no column of numbers"),
        ("ID a b\ng 1 2\n", "split by tabs, commas or semicolons"),
        ("ID\ta\n", "no rows of values"),
        ("", "no rows of values"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_table(saved(content))


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"none\.txt: No such file"):
        read_table(tmp_path / "none.txt")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_table_past_the_limit_is_refused(saved, monkeypatch, pack):
    monkeypatch.setattr(Limit.TABLE_BYTES, "most", 1000)
    with pytest.raises(UserError, match="the limit is 1,000"):
        read_table(saved(pack(LONG.encode())))


def test_cluster3_special_rows_and_columns_may_stand_anywhere(saved):
    table, _ = read_table(
        saved(
            "\ta\tGORDER\tNAME\tb\tGWEIGHT\n"
            "1\t1\t2\t007\t2\t\nEORDER\t5\t\t\t\t\n"
            "2\t\t\t\t\t0.5\nEWEIGHT\t\t\t\t3\t\n"
        )
    )
    assert (table.corner, table.rows.ids) == ("", ["1", "2"])
    assert table.rows.labels == {"NAME": ["007", ""]}
    assert_array_equal(table.values, [[1, 2], [nan, nan]])
    assert_array_equal([table.rows.weights, table.rows.order], [[1, 0.5], [2, 0]])
    assert_array_equal([table.columns.weights, table.columns.order], [[1, 3], [5, 0]])


@pytest.mark.parametrize(
    "name", ["AID", "#7", "Total", " padded ", '5" end', '"open', '"a" b', "=1+1", "β-catenin"]
)
def test_an_odd_name_stays_as_typed(saved, name):
    table, _ = read_table(saved(f"ID\ta\n{name}\t1\ng\t2\n{name}\t4\n"))
    assert table.rows.ids == [name, "g", name]


@pytest.mark.filterwarnings("error")
def test_a_sum_too_large_for_a_double_is_no_total(saved):
    table, _ = read_table(saved("ID\ta\ng\t1e308\nh\t1e308\nTotal\t1e308\n"))
    assert table.rows.ids == ["g", "h", "Total"]


def test_stray_quotes_swallow_no_rows(saved):
    table, _ = read_table(saved('ID\ta\n"g\t1\nh"\t2\n'))
    assert table.rows.ids == ['"g', 'h"']


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("ORF\t7\t3\t5", "g\t1\t2\t3"),
        ("\t7\t3\t5", "g\t1\t2\t3"),
        ("minutes\t0\t0.5\t10", "g\t1\t2\t3"),
        ("patient\t39\t2\t17", "g\t0.1\t0.2\t3"),
        ("x^2\ta\tb\tc", "g\t1\t2\t3"),
        ("#x\ta\tb\tc", "g\t1\t2\t3"),
        ("ID\tE10.5\tE10.5\tprotein", "g\t1\t2\t3"),
    ],
)
def test_titles_that_could_mislead(saved, header, row):
    table, _ = read_table(saved(f"{header}\n{row}\n{row}\n"))
    assert [table.corner, *table.columns.ids] == header.split("\t")
    assert table.rows.ids == ["g", "g"]


def test_gct_1_3_annotates_both_axes(saved):
    table, _ = read_table(
        saved("#1.3\n1\t2\t1\t1\nid\tlength\ta\tb\ndose\tna\t5\t10\ng\t900\t1\t2\n")
    )
    assert (table.rows.labels, table.columns.labels) == ({"length": ["900"]}, {"dose": ["5", "10"]})
    assert_array_equal(table.values, [[1, 2]])


def test_a_cdt_keeps_its_further_annotations(saved):
    table, _ = read_table(
        saved(
            "GID\tORF\tNAME\tgroup\tGWEIGHT\ta\nAID\t\t\t\t\tARRY0X\nFGCOLOR\t\t\t\t\t#FF0000\n"
            "EWEIGHT\t\t\t\t\t1\nGENE0X\tg\tG\t3\t1\t0.5\n"
        )
    )
    assert table.rows.labels == {"GID": ["GENE0X"], "NAME": ["G"], "group": ["3"]}
    assert table.columns.labels == {"AID": ["ARRY0X"], "FGCOLOR": ["#FF0000"]}


def test_the_report_tells_each_choice(saved):
    content = "Title\nNo;Gene;Entrez ID;a;gap;call\n1;g;17;1,5;;P\n2;h;18;;;A\n"
    assert str(read_table(saved(content))[1]) == (
        "Read 2 rows and 2 columns from table.txt, with 3 missing cells. IDs are from column 2 "
        "('Gene'); taken as labels: No, Entrez ID, call; 1 title or comment line skipped; "
        "numbers have decimal commas; columns without values: 'gap'; rows without values: 'h'."
    )


CHOICES = "ID\tcode\theat, 5\t2\tcold\ng\t007\t1\t2\t3\n"


@pytest.mark.parametrize(
    ("choice", "titles"),
    [
        ("3-5", ["heat, 5", "2", "cold"]),
        ("4-", ["2", "cold"]),
        ("Cold, 3", ["cold", "heat, 5"]),
        ("heat, 5", ["heat, 5"]),
        (["heat, 5", 5], ["heat, 5", "cold"]),
        ("#4", ["2"]),
    ],
)
def test_columns_can_be_chosen(saved, choice, titles):
    table, _ = read_table(saved(CHOICES), id_column="code", data_columns=choice)
    assert (table.corner, table.rows.ids, table.columns.ids) == ("code", ["007"], titles)
    assert table.rows.labels["ID"] == ["g"]


def test_a_first_column_of_values_is_data_once_the_ids_are_chosen(saved):
    table, _ = read_table(saved("a\tb\tgene\n0.5\t1\tg\n7\t2\th\n"), id_column="3")
    assert_array_equal(table.values, [[0.5, 1], [7, 2]])


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"data_columns": "2"}, "both a position and the title of column 4"),
        ({"data_columns": "3-9"}, "within 1-5"),
        ({"data_columns": "warm"}, "found no column 'warm'"),
        ({"data_columns": "1-3"}, "column 1 holds the IDs"),
        ({"data_columns": []}, "no data column"),
        ({"id_column": "1-2"}, "expected one ID column"),
        ({"id_column": 0}, "within 1-5"),
    ],
)
def test_a_bad_choice_is_named(saved, choices, message):
    with pytest.raises(UserError, match=message):
        read_table(saved(CHOICES), **choices)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(VALUES, IDS, list("abc")),
        pd.DataFrame(VALUES, IDS, list("abc")).convert_dtypes().reset_index(),
        pd.DataFrame(VALUES, IDS, list("abc")).astype(object),
        pl.DataFrame(VALUES, list("abc"), orient="row").insert_column(0, pl.Series("x", IDS)),
    ],
)
def test_dataframes(frame):
    table, _ = read_table(frame)
    assert (table.rows.ids, table.columns.ids) == (IDS, ["a", "b", "c"])
    assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_dataframe_of_numbers_alone_loses_no_column(library):
    table, _ = read_table(library.DataFrame({"a": [1, 2], "b": [3, 4]}))
    assert table.rows.ids == ["0", "1"]
    assert_array_equal(table.values, [[1, 3], [2, 4]])


@pytest.mark.parametrize("source", [pd.DataFrame(), pl.DataFrame(), np.eye(2), None])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(UserError, match=r"no rows|expected a path or a DataFrame"):
        read_table(source)


NUMBERS = st.floats(allow_infinity=False).map(repr) | st.from_regex(
    r"[-+]?[0-9]{1,25}\.[0-9]{4,25}(e-?[0-9]{1,2})?", fullmatch=True
)
NAMES = st.text('gé β,;"7.', min_size=1).map("g{}x".format)


@given(
    rows=st.lists(st.tuples(NAMES, NUMBERS, NUMBERS), min_size=1, max_size=6),
    separator=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["", "# forces, the; row\tby row reader"]),
)
def test_what_csv_writes_comes_back_exactly(saved, rows, separator, quoting, encoding, ending):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("ID", "a", "b"), *rows])
    table, _ = read_table(saved((text.getvalue() + ending).encode(encoding)))
    assert table.rows.ids == [row[0] for row in rows]
    assert_array_equal(table.values, [[float(a), float(b)] for _, a, b in rows])


PIECES = [*'\t\t\t\n\n\r,;" #g1', "2.5", "NA", "EWEIGHT", "GWEIGHT", "GID", "AID", "NAME", "µ"]


@settings(max_examples=400)
@given(st.sampled_from(["", CLEAN, "#1.2\n1\t1\n"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_a_table_or_a_message(saved, start, pieces):
    with suppress(UserError):
        table, report = read_table(saved(start + "".join(pieces)))
        assert table.values.shape == (report.rows, report.columns) >= (1, 1)
        assert all(name.strip() for name in table.rows.ids)


@pytest.mark.parametrize("content", ["No,x,a\n1,g,5\n2,h,6\n", ",x,a\n40,g,5\n7,h,6\n"])
def test_row_numbers_are_never_data(saved, content):
    table, _ = read_table(saved(content), id_column="x")
    assert_array_equal(table.values, [[5], [6]])


def test_a_quoted_empty_cell_is_empty_text(saved):
    """R quotes all text. Polars would give null beside a column of numbers."""
    table, _ = read_table(saved('"ID","NAME","a"\n"g","",1.5\n"h","eve",2\n'))
    assert table.rows.labels == {"NAME": ["", "eve"]}
    with pytest.raises(UserError, match=r"line 3, column 2 .* expected an ID"):
        read_table(saved('x,ID,a\np,g,1.5\nq,"",2\n'), id_column="ID")


def test_a_header_above_only_a_stray_byte_order_mark_has_no_rows(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("id\ta\tb\n\ufeff")
    with pytest.raises(UserError, match="found no rows of values"):
        read_table(path, data_columns="3-")


def test_a_column_of_weights_cannot_hold_the_ids(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("id\tGWEIGHT\ta\ng1\t1\t2\ng2\t3\t4\n")
    with pytest.raises(UserError, match=r"column 2 is Cluster 3\.0's GWEIGHT"):
        read_table(path, id_column="2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_a_first_accent_far_down_is_decoded(saved, encoding, line_end):
    text = "ID3\ta\n" + "g\t1.5\n" * 60_000 + "Krüppel\t2\n"
    table, _ = read_table(saved(text.replace("\n", line_end).encode(encoding)))
    assert (table.corner, table.rows.ids[-1]) == ("ID3", "Krüppel")


def test_a_change_of_encoding_far_down_is_named(saved):
    content = ("ID\ta\n" + "β\t1.5\n" * 60_000).encode() + "Krüppel\t2\n".encode("cp1252")
    with pytest.raises(UserError, match="line 60002: found text in another encoding"):
        read_table(saved(content))
