import pytest

from emage_cluster import UserError
from emage_cluster.core.names import NameIndex, folded

GENES = ["Dl", "dl", "Abd-B", "abd-A", "h", "b", "hb", "βTub56D", "E(spl)m8-HLH", "odd name, too"]
NOTES = ["", "", "wing disc", "Wing", "", "", "", "", "", "swing"]
INDEX = NameIndex([[f"EMAGE:{at}" for at in range(10)], GENES], [NOTES])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Dl", [[0]]),
        ("dl", [[1]]),
        ("DL", [[0, 1]]),
        ("abdb", [[2]]),
        ("abd b", [[2]]),
        ("emage 3", [[3]]),
        ("h b", [[4], [5]]),
        ("h,b; hb\nDl", [[4], [5], [6], [0]]),
        ("betatub56d", [[7]]),
        ("espl_m8hlh", [[8]]),
        ("odd name, too", [[9]]),
        ("wing", [[2, 3]]),
        ("wing disc, dl", [[2], [1]]),
        ("--", [[]]),
        (" , ", []),
    ],
)
def test_names_are_found_as_people_type_them(query, expected):
    assert [match.items for match in INDEX.search(query)] == expected


def test_unknown_names_get_suggestions():
    assert INDEX.search("abd")[0].suggestions == ["abd-A", "Abd-B"]
    assert INDEX.search("Adb-B")[0].suggestions == ["Abd-B"]


def test_a_huge_query_is_refused():
    with pytest.raises(UserError, match="names in one search; the limit is 500"):
        INDEX.search("x " * 501)


def test_a_greek_letter_is_the_same_in_either_case_or_spelt_out():
    assert {folded(name) for name in ("ΔCt 1", "δct1", "Delta-CT_1")} == {"deltact1"}
