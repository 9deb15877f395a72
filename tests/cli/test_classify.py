import json
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.brown import EISEN, golub_correct
from emage_cluster import (
    Axis,
    ClassifyOptions,
    CompareOptions,
    classify,
    compare_methods,
    read_cases,
)
from emage_cluster.workflows.microarrays.cases import Cases
from tests.microarrays import table_of, text_of, two_classes

VALUES, POSITIVE = two_classes(30, 5, apart=3)
TABLE = table_of(VALUES)
PAIR = "--positive p.txt --negative n.txt"


@pytest.fixture(autouse=True)
def _files(tmp_path):
    """Genes g0 to g9 are positive. The negatives' arrays are in another order."""
    with chdir(tmp_path):
        Path("all.txt").write_text(text_of(TABLE))
        Path("p.txt").write_text(text_of(TABLE, slice(10)))
        Path("n.txt").write_text(text_of(TABLE, slice(10, 30), slice(None, None, -1)))
        yield


@pytest.fixture
def rows(run):
    return lambda line: json.loads(run(*line.split(), "--json").stdout)


def test_a_test_table_is_scored_by_the_formula_best_first(run):
    tested = two_classes(8, 5, apart=3, seed=1)[0]
    Path("t.txt").write_text(text_of(table_of(tested), columns=[2, 0, 1, 4, 3]))
    head, *lines = run(
        "classify", *PAIR.split(), "--test", "t.txt", "--penalty", 2
    ).stdout.splitlines()
    high, low = VALUES[:10], VALUES[10:]
    within = (9 * np.cov(high.T) + 19 * np.cov(low.T)) / 28
    weights = np.linalg.solve(within + 2 * np.eye(5), high.mean(axis=0) - low.mean(axis=0))
    scores = (tested - (high.mean(axis=0) + low.mean(axis=0)) / 2) @ weights
    assert head == "id\tscore\tpredicted\tactual"
    assert lines == [
        f"g{at}\t{scores[at]:.6f}\t{'+' if scores[at] > 0 else '-'}\t" for at in np.argsort(-scores)
    ]
    run("classify", *PAIR.split(), "--cross-validate", "--penalty", 2, "--out", "out")
    strengths = weights * np.sqrt(within.diagonal())
    assert Path("out/features.tsv").read_text().splitlines()[1:] == [
        f"a{at}\t{strengths[at]:.6f}" for at in np.argsort(-np.abs(strengths))
    ]
    assert {path.name for path in Path("out").glob("*.svg")} == {
        "heat-map.svg",
        "curves.svg",
        "profiles.svg",
    }
    assert "[+]  g0<" in Path("out/heat-map.svg").read_text()


def test_cross_validation_reports_its_errors_and_follows_the_seed(run):
    first, again, other = (
        run("classify", *PAIR.split(), "--cross-validate", "--seed", seed) for seed in (0, 0, 1)
    )
    assert first.stdout == again.stdout != other.stdout
    assert "Accuracy 100.0%: FP 0, FN 0, TP 10, TN 20. Savings 20" in first.stderr


def test_leaving_one_out_scores_a_case_as_a_test_table_would(rows):
    Path("one.txt").write_text(text_of(TABLE, slice(1)))
    Path("rest.txt").write_text(text_of(TABLE, slice(1, 10)))
    for penalty in "--penalty 1", "":
        left_out = rows(f"classify {PAIR} --cross-validate --folds loo {penalty}")
        (tested,) = rows(f"classify --positive rest.txt --negative n.txt --test one.txt {penalty}")
        assert {row["id"]: row["score"] for row in left_out}["g0"] == pytest.approx(tested["score"])


def by_gene(positive, negative, between="\t"):
    return "".join(f"g{n}{between}{positive if n < 10 else negative}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("".join(f"g{n}\n" for n in range(10)), ""),
        ("Gene\r\n" + "".join(f"G{n} \r\n" for n in range(10)) + "absent\r\n", ""),
        ("g0, g1, g2, g3, g4, g5, g6, g7, g8, g9", ""),
        ("g0 g1 g2 g3 g4\ng5 g6 g7 g8 g9", ""),
        ("g0,g1,g2,g3,g4\ng5,g6,g7,absent,g8,g9", ""),
        ("ORF\tribo\n" + by_gene(1, 0), ""),
        ("ORF\tribo\n" + by_gene("x", "other").replace("g3\tx", "g3\tX"), ""),
        ("ORF\tribo\n" + by_gene("yes", ""), ""),
        ("My classes\n\nORF;ribo\n" + by_gene("TRUE", "FALSE", ";"), ""),
        (by_gene("+", "−"), ""),
        ("class,gene\n" + "".join(f"{'ab'[n < 10]},g{n}\n" for n in range(30)), ""),
        ("ORF\ta\tb\tc\tnote\n" + by_gene("1E+00\t0\t\tsure", "0,0\t1\t\t"), "--class a"),
        ("".join(f"g{n}\tRPL{n}\n" for n in range(10)), ""),
        ('"","id","ribo"\n' + "".join(f'"{n + 1}","g{n}",{int(n < 10)}\n' for n in range(30)), ""),
        (by_gene("ribo", "other", " "), ""),
        (by_gene("ribo", "other", ","), "--class RIBO"),
        ("ribo\n" + by_gene(1, 0), ""),
        ("ORF\tribo\tprot\n" + by_gene("1\t0", "-1\t1"), "--class ribo"),
        ("ORF\tnote\tclass\n" + by_gene("a\tribo", "b\trest"), "--class-column Class"),
        ("30 2 1\n# rest ribo\n" + "1 " * 10 + "0 " * 20, ""),
        ("30\t2\t1\t\r\n#ribo\trest\r\n" + "ribo\t" * 10 + "rest\t" * 20, ""),
        ("30 2 1\n# ribo rest\n" + "b " * 10 + "a " * 20, "--class ribo"),
    ],
)
def test_classes_in_any_form_give_what_two_tables_give(rows, text, more):
    Path("c.txt").write_text(text)
    found = rows(f"classify --table all.txt --classes c.txt --cross-validate {more}")
    assert found == rows(f"classify {PAIR} --cross-validate")


@pytest.mark.parametrize("words", [("1", "0"), ("ribo", "rest")])
def test_a_class_column_is_no_feature(rows, words):
    head, *lines = text_of(TABLE).splitlines()
    lines = [f"{line}\t{words[number >= 10]}" for number, line in enumerate(lines)]
    Path("own.txt").write_text("\n".join([f"{head}\tclass", *lines]))
    found = rows("classify --table own.txt --class-column class --cross-validate")
    assert found == rows(f"classify {PAIR} --cross-validate")


def test_arrays_are_classified_as_genes_are_with_the_steps_on_the_pooled_table(rows):
    for name, cases in ("p", slice(10)), ("n", slice(10, 30)):
        Path(f"{name}a.txt").write_text(text_of(table_of(VALUES.T), columns=cases))
    files = "--positive pa.txt --negative na.txt --on arrays"
    arrays = rows(f"classify {files} --cross-validate --step row-normalise")
    genes = rows(f"classify {PAIR} --cross-validate --step column-normalise")
    assert [row["score"] for row in arrays] == pytest.approx([row["score"] for row in genes])
    assert all(row["predicted"] == row["actual"] for row in arrays)


def test_a_comparison_finds_a_wrong_label_and_an_unlabelled_member(run, rows):
    labels = by_gene("ribo", "rest").replace("g1\tribo", "g1\trest")
    Path("c.txt").write_text(labels.replace("g2\tribo", "g2\t").replace("g20\trest\n", ""))
    study = "compare-methods --table all.txt --classes c.txt --class ribo --repeats 2"
    run(*study.split(), "--out", "out")
    assert Path("out/misclassified.tsv").read_text().splitlines()[1:] == ["ribo\tg1\t-\t18\t18"]
    assert "Radial SVM" in Path("out/savings.svg").read_text()
    predicted = rows(f"{study} --method pda --method parzen --show predicted")
    assert predicted == [{"class": "ribo", "id": "g2", "votes": 2, "methods": ["pda", "parzen"]}]
    calls = rows("classify --table all.txt --classes c.txt")
    assert [(row["id"], row["predicted"]) for row in calls] == [("g2", "+"), ("g20", "-")]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("ID\ta0\ta1\ta2\ta3\tb\nx\t1\t2\t3\t4\t5\n", f"{PAIR} --test c.txt",
         "only in the training cases: 'a4'\n  only in the test table: 'b'"),
        ("", f"{PAIR} --cross-validate --on arrays", "perhaps classify on genes"),
        ("", "--positive p.txt --negative all.txt --cross-validate", "10 genes in both"),
        ("", PAIR, "give a test table"),
        ("", f"{PAIR} --test p.txt --cross-validate", "expected one of them"),
        ("", "--positive p.txt --cross-validate", "a positive and a negative table"),
        ("", f"{PAIR} --cross-validate --folds 31", "at most 30"),
        ("", f"{PAIR} --cross-validate --folds many", "found 'many'"),
        ("", f"{PAIR} --cross-validate --penalty nan", "0 or more"),
        ("", f"{PAIR} --cross-validate --penalty 1 --method tree", "only pda takes"),
        ("", "--table all.txt --class-column kind", "found no 'kind'"),
        ("", "--table all.txt --classes c.txt", "found no names"),
        ("x\ny\n", "--table all.txt --classes c.txt", "such as 'g0'"),
        ("a0\na1\n", "--table all.txt --classes c.txt", "say so (--on arrays)"),
        ("g0\n", "--table all.txt --classes c.txt --cross-validate", "1 positive and 29 negative"),
        ("g0\ta\ng1\tb\ng2\tc\ng3\tc\n", "--table all.txt --classes c.txt",
         "'a', 'b', 'c'; choose one as the positive class"),
        ("id,a,b\ng0,1,0\ng1,0,l\n", "--table all.txt --classes c.txt", "found 'l' under 'b'"),
        ("g0\ta\ng0\tb\n", "--table all.txt --classes c.txt", "'g0' as both 'a' and 'b'"),
        ("5 2 1\n# a b\n0 0 1 1 1", "--table all.txt --classes c.txt", "5 labels for 30 genes"),
        ("5 2 1\n# a b\n0 0 1 1", "--table all.txt --classes c.txt", "promises 5"),
        ("3 2 1\n# a b\n0 1 2", "--table all.txt --classes c.txt", "promises 2 classes"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(run, text, arguments, message):
    Path("c.txt").write_text(text)
    assert message in run("classify", *arguments.split(), status=1).stderr


@pytest.mark.parametrize(("method", "repeats", "least"), [("svm-radial", 5, 305), ("auto", 1, 313)])
def test_browns_savings_are_reached(shared, method, repeats, least):
    options = CompareOptions(methods=method, repeats=repeats)
    study = compare_methods(read_cases(EISEN), options, ["Ribo", "Prot", "Resp"])
    assert sum(row["savings"] for row in study.lists["performance"]) >= least


def test_the_discriminant_classifies_golubs_test_arrays(shared):
    assert golub_correct("pda", ["clip:100,16000", "log"]) >= 32


@pytest.mark.parametrize(
    "command",
    [
        "classify --cross-validate --folds loo",
        "classify --cross-validate --folds loo --penalty 1",
        "classify --test p.txt",
        "compare-methods --method svm-radial --repeats 2",
    ],
)
def test_a_repeated_id_is_one_case_with_the_mean_of_its_rows(rows, command):
    whole = np.round(VALUES * 8)
    low, high = whole - 1, whole + 1
    low[0, 0], high[0, 0] = np.nan, whole[0, 0]
    Path("once.txt").write_text(text_of(table_of(whole)))
    Path("twice.txt").write_text(text_of(table_of(low)) + text_of(table_of(high)).split("\n", 1)[1])
    Path("c.txt").write_text(by_gene(1, 0))
    once, twice = (rows(f"{command} --classes c.txt --table {n}.txt") for n in ("once", "twice"))
    assert twice == once


@pytest.mark.parametrize("folds", [3, "loo"])
def test_rows_of_one_id_but_other_classes_share_a_fold(folds):
    """The class is noise, and each row has a twin that differs only in a second class."""
    values = np.random.default_rng(0).normal(size=(40, 60))
    table = table_of(np.vstack([values, values]))
    table = replace(table, rows=Axis(table.rows.ids[:40] * 2))
    signs = np.tile(np.repeat([1, -1], 20), 2)
    cases = Cases(table, "genes", {"noise": signs, "other": np.repeat([1, -1], 40)})
    options = ClassifyOptions(folds=folds, penalty=1.0)
    found = classify(cases, options, "noise", cross_validated=True)
    by_case = found.scores[np.argsort(found.scored)]
    assert by_case[:40] == pytest.approx(by_case[40:])
    assert found.curves.roc_area < 0.7
    study = compare_methods(cases, CompareOptions(methods="svm-radial", folds=folds))
    assert study.lists["performance"][0]["roc_area"] < 0.7


def test_an_id_in_both_tables_is_left_out_whole(rows):
    Path("n.txt").write_text(text_of(TABLE, slice(10, 30)).replace("g10\t", "g0\t"))
    left_out = rows(f"classify {PAIR} --cross-validate --folds loo --penalty 1")
    for name, cases in ("p", slice(1, 10)), ("n", slice(11, 30)), ("t", [0, 10]):
        Path(f"{name}.txt").write_text(text_of(TABLE, cases))
    tested = rows(f"classify {PAIR} --test t.txt --penalty 1")
    twins = [row["score"] for row in left_out if row["id"] == "g0"]
    assert twins == pytest.approx([row["score"] for row in tested])


@pytest.mark.parametrize("on", ["genes", "arrays"])
@pytest.mark.parametrize("scored", ["--cross-validate", "--test t.txt", "--test t0.txt"])
def test_two_tables_class_columns_are_no_features(run, on, scored):
    def outcome(values):
        for name, cases in ("p", slice(10)), ("n", slice(10, 26)), ("t", slice(26, 30)):
            write(name, values, cases)
        return run(*f"classify {PAIR} --on {on} {scored}".split())

    def write(name, values, cases):
        turned = text_of(table_of(values.T), columns=cases)
        Path(f"{name}.txt").write_text(
            turned if on == "arrays" else text_of(table_of(values), cases)
        )

    write("t0", VALUES, slice(26, 30))
    marked = outcome(np.column_stack([VALUES, POSITIVE]))
    assert marked.stdout == outcome(VALUES).stdout
    assert "5', as only 1, 0 and −1" in marked.stderr


def test_arrays_titled_by_their_class_stay_apart(rows):
    lines = text_of(table_of(VALUES.T)).split("\n", 1)[1]
    Path("t.txt").write_text("ID" + "\tsick" * 10 + "\twell" * 20 + "\n" + lines)
    Path("c.txt").write_text("sick\n")
    assert len(rows("classify --table t.txt --classes c.txt --on arrays --cross-validate")) == 30


def test_scoring_removes_a_stale_cross_validation_but_not_a_comparison(run):
    scoring = f"classify {PAIR} --test p.txt --out out".split()
    run(*f"classify {PAIR} --cross-validate --out out".split())
    run(*scoring)
    left = {path.stem for path in Path("out").iterdir()}
    assert left == {"scores", "features", "heat-map", "profiles"}
    run(*f"compare-methods {PAIR} --method pda --repeats 1 --out out".split())
    run(*scoring)
    assert Path("out/performance.tsv").exists()


@pytest.mark.parametrize("classes", ["--class-column ribo", "--classes c.txt"])
def test_other_class_columns_are_no_features(run, classes):
    head, *lines = text_of(TABLE).splitlines()
    lines = [line + ("\t1\t0\t1" if n < 10 else "\t0\t1\t-1") for n, line in enumerate(lines)]
    Path("own.txt").write_text("\n".join([f"{head}\tribo\trest\tsigned", *lines]))
    Path("c.txt").write_text(by_gene(1, 0))
    found = run(*f"classify --table own.txt {classes} --cross-validate".split())
    assert found.stdout == run(*f"classify {PAIR} --cross-validate".split()).stdout
    assert "'rest', 'signed', as only 1, 0 and −1" in found.stderr


def test_a_table_of_only_ones_and_zeros_keeps_its_features(rows):
    Path("t.txt").write_text(text_of(table_of(VALUES > 0)))
    Path("c.txt").write_text(by_gene(1, 0))
    rows("classify --table t.txt --classes c.txt --cross-validate --out out")
    assert len(Path("out/features.tsv").read_text().splitlines()) == 6


@pytest.mark.parametrize("words", [("1", "0"), ("ribo", "rest"), ("yes", "")])
@pytest.mark.parametrize("source", ["--class-column class", "--classes c.txt", "--classes m.txt"])
def test_a_test_tables_classes_are_checked_and_not_trained_on(run, words, source):
    """Of the test cases, g0 is wrongly labelled."""
    head, *lines = text_of(TABLE).splitlines()
    Path("c.txt").write_text("".join(f"g{n}\t{words[not 0 < n < 10]}\n" for n in range(30)))
    Path("m.txt").write_text("".join(f"g{n}\n" for n in range(1, 10)))
    if "column" in source:
        head += "\tclass"
        lines = [f"{line}\t{words[not 0 < n < 10]}" for n, line in enumerate(lines)]
    Path("train.txt").write_text("\n".join([head, *lines[3:28]]))
    Path("test.txt").write_text("\n".join([head, *lines[:3], *lines[28:]]))
    found = run(*f"classify --table train.txt --test test.txt {source} --json".split())
    assert "Accuracy 80.0%: FP 1, FN 0, TP 2, TN 2" in found.stderr
    assert "lacks" not in found.stderr
    for name, cases in ("p", slice(3, 10)), ("n", slice(10, 28)), ("t", [0, 1, 2, 28, 29]):
        Path(f"{name}.txt").write_text(text_of(TABLE, cases))
    blind = json.loads(run(*f"classify {PAIR} --test t.txt --json".split()).stdout)
    assert json.loads(found.stdout) == [
        row | {"actual": "+" if row["id"] in ("g1", "g2") else "-"} for row in blind
    ]


def test_test_cases_that_are_trained_on_or_unlisted_are_not_checked(rows):
    Path("train.txt").write_text(text_of(TABLE, slice(28)))
    Path("m.txt").write_text("".join(f"g{n}\n" for n in range(10)))
    Path("c.txt").write_text(by_gene(1, 0))
    for classes, expected in ("m.txt", {}), ("c.txt", {"g28": "-", "g29": "-"}):
        found = rows(f"classify --table train.txt --classes {classes} --test all.txt")
        assert {row["id"]: row["actual"] for row in found if row["actual"]} == expected


@pytest.mark.parametrize("count", [3, 4])
def test_a_few_members_with_symbols_beside_them_are_one_class(rows, count):
    Path("c.txt").write_text("".join(f"g{n}\tRPL{n}\n" for n in range(count)))
    found = rows("classify --table all.txt --classes c.txt --cross-validate")
    assert {row["id"] for row in found if row["actual"] == "+"} == {f"g{n}" for n in range(count)}


def test_a_comparison_leaves_one_out_as_classify_does(run, rows):
    Path("c.txt").write_text("".join(f"g{n}\n" for n in range(0, 30, 3)))
    given = "--table all.txt --classes c.txt --folds loo --method pda"
    (found,) = rows(f"compare-methods {given}")
    said = run(*f"classify {given} --cross-validate".split()).stderr
    assert "FP {fp:g}, FN {fn:g}, TP {tp:g}, TN {tn:g}".format_map(found) in said
    assert f"ROC area {found['roc_area']:.3f}" in said
    assert found["savings_sd"] is None
    assert "Each fold chose from its own training genes: penalty" in said
