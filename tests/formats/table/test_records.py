import gzip
import subprocess
import sys
from datetime import date

import pytest

from emage_cluster.core.errors import UserError
from emage_cluster.formats.table import read_names, read_records

CELLS = [{"id": "007", "gene": "Shh", "Stage": "17"}, {"id": "#2", "gene": "NA", "Stage": ""}]


def read(path):
    return read_records(path, required=["id", "gene"], aliases={"gene symbol": "gene"})


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("id\tgene\tStage\n007\tShh\t17\n#2\tNA\t\n", [2, 3]),
        ("ID;Gene_Symbol;Stage;;\r\n007;Shh;17;;\r\n;;;;\r\n#2;NA;;;", [2, 4]),
        ('My assays, 2024\r\r# note\rI.D., gene, Stage\r007, "Shh" , 17\r#2, NA\r', [5, 6]),
        ('id,gene,Stage\n007,"Shh\n",17\n# 3,Pax6,18\nid,gene,Stage\n#2,NA,\n', [2, 6]),
        ('"","id","gene","Stage"\n"1","007","Shh",17\n"2","#2",NA,\n', [2, 3]),
        (gzip.compress("id,gene,Stage\n007, Shh ,17\n#2,NA,\n".encode("utf-16")), [2, 3]),
    ],
)
def test_every_saved_form_gives_the_same_records(saved, content, lines):
    records = read(saved(content))
    assert records.columns == ["id", "gene", "Stage"]
    assert list(records) == list(zip(lines, CELLS, strict=True))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ["Müller", "µm", "é", "±°", "5’ UTR"]),
        *(
            (name, encoding)
            for name in ["Müller", "µm", "β-catenin", "−1", "中"]
            for encoding in ["utf-8", "utf-8-sig", "utf-16"]
        ),
    ],
)
def test_short_files_are_decoded_rightly(saved, name, encoding):
    assert read_names(saved(name.encode(encoding))) == [name]
    [record] = read(saved(f"id,gene\n1,{name}\n".encode(encoding)))
    assert record.cells["gene"] == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nid,name\n1,Shh\n", "line 2: found no column 'gene' among 'id', 'name'"),
        ("id,gene,Gene symbol\n", r"line 1: found 2 columns for 'gene' \('gene', 'Gene symbol'\)"),
        ("id,gene\n1,Shh\n2,Pax6,Sox2\n", "line 3: found 'Sox2' in column 3, which has no title"),
        ('id,gene\n1,"Shh\n2,Pax6\n', "line 2: found a quote that is never closed"),
        ("\n", "empty file; expected the columns id, gene"),
    ],
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(UserError, match=message):
        read(saved(content))


def test_a_workbook_gives_what_the_user_sees(workbook):
    rows = [[], [None, "id", "gene", "imaged"], [None, 7, "007", date(2024, 3, 1)]]
    assert list(read(workbook([["Notes"]], rows))) == [
        (3, {"id": "7", "gene": "007", "imaged": "2024-03-01"})
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "gene"], [1, date(2024, 9, 2)]],
        [["id", "stage", "gene"], [1, date(2024, 4, 6), "Shh"], [2, "13-16", "Pax6"]],
    ],
)
def test_a_name_that_became_a_date_is_refused(workbook, rows):
    with pytest.raises(UserError, match="row 2, column 2: found the date 2024-"):
        read(workbook(rows))


@pytest.mark.parametrize(
    "content",
    ["Shh\nNA\n007", "Shh, NA,\r\n007\r\n", "# mine\nGene\nShh\tNA;007\n\n", '"Shh","NA","007"'],
)
def test_names(saved, content):
    assert read_names(saved(content)) == ["Shh", "NA", "007"]


@pytest.mark.parametrize("heading", ["ORF", "YORF", "ID", "Gene ID"])
def test_a_tables_first_column_is_a_list(saved, heading):
    assert read_names(saved(f"{heading}\nYBR020W\nYBR019C\n")) == ["YBR020W", "YBR019C"]


def test_names_in_a_workbook(workbook):
    assert read_names(workbook([["Shh"], [7]])) == ["Shh", "7"]
    with pytest.raises(UserError, match="row 1, column 1: found the date"):
        read_names(workbook([[date(2024, 9, 2)]]))


def test_a_text_manifest_needs_no_heavy_import(saved):
    script = (
        "import sys; from emage_cluster.formats.table import read_records;"
        "read_records(sys.argv[1], required=['id']);"
        "sys.exit(len({'numpy', 'polars', 'fastexcel'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, saved("id\n1\n")]).returncode == 0
