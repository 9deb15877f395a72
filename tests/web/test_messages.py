import ast
import re
from pathlib import Path

import pytest

import emage_cluster
from emage_cluster.formats.bundled import bundled
from emage_cluster.web.messages import LABELS, reworded

# Flags of commands that the site has no form for, so that no visitor meets these messages.
COMMAND_LINE_ONLY = {"--clusters", "--orientation", "--space"}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Pass --labels all, or", "Use “Labels that count: all”, or"),
        ("as in --labels 3.", "as in “Labels that count: 3”."),
        ("or pass --thresholds WEAK,MODERATE,STRONG", "or use “Thresholds: weak,moderate,strong”"),
        ("Pass --inside zero if", "Use “Masks are: dark on light” if"),
        ("Pass --thresholds or --quantiles", "Use “Thresholds”"),
        ("Set `values` (--values) to log", "Set “The values are” to log"),
        ("ignore flags with `--blank none`", "ignore flags with “Flags to blank: none”"),
        ("one (--class-column) or (--class)", "one (“Class column”) or (“Positive class”)"),
        ("under `mask`\nadd --template or `image`", "under `mask`\nadd “Template” or `image`"),
        ("clusters (-k): found 9", "clusters: found 9"),
    ],
)
def test_a_flag_becomes_its_field(message, expected):
    assert reworded(message) == expected


@pytest.mark.parametrize(
    "message",
    ["from `emage-cluster cluster3 --id-column=2 -g 2`", "a--labels.png", "(-1) --online"],
)
def test_commands_and_names_are_left_alone(message):
    assert reworded(message) == message


def test_every_label_is_a_field_of_some_form():
    pages = "".join(path.read_text() for path in bundled("templates").rglob("*.html"))
    assert [label for label in LABELS.values() if f', "{label}"' not in pages] == []


def test_no_message_keeps_a_flag():
    root, kept = Path(emage_cluster.__file__).parent, set()
    for path in root.rglob("*.py"):
        if path.relative_to(root).parts[0] in ("cli", "web"):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Raise):
                texts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
                kept.update(re.findall(r"--[a-z-]+", reworded(" ".join(map(str, texts)))))
    assert kept <= COMMAND_LINE_ONLY
