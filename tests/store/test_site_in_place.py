"""A workspace's database, with a site's behind it that the operator may change at any time."""

import numpy as np
import pytest

from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import EXPRESSED, Level
from emage_cluster.core.progress import silent
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.space import Space
from emage_cluster.store import assays, spaces
from emage_cluster.store.analyses import find_analyses
from emage_cluster.store.database import open_database, writing
from emage_cluster.store.workspaces import prepare_workspace
from emage_cluster.workflows.spatial.analyse import analyse
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.catalogue import remove_assays, remove_space
from emage_cluster.workflows.spatial.storing import store_assays


def add(db, sizes, width=20):
    """Assays of space `lab` by ID, each with its first few voxels expressed."""
    with writing(db):
        if "lab" not in spaces.space_names(db):
            frame = Space((1, width), (0, 0), None, pack(np.ones((1, width), bool)))
            spaces.add_space(db, "lab", frame, "")
        space = spaces.get_space(db, "lab")
        masks = {name: pack(np.arange(width)[None] < size) for name, size in sizes.items()}
        new = [assays.NewAssay(name, name, {}, {Level.STRONG: masks[name]}, None) for name in masks]
        store_assays(db, space, [(name, name) for name in masks], new, False, silent)


def contents(db):
    atlas = Atlas.open(db, "lab")
    sizes = atlas.domains(EXPRESSED).sizes.tolist()
    assert sizes == [np.count_nonzero(atlas.codes(assay)) for assay in atlas.assays]
    assert assays.count_assays(db, atlas.space)[0] == len(sizes)
    return list(zip([assay.id for assay in atlas.assays], sizes, strict=True))


def statuses(db):
    return {analysis.id: analysis.status for analysis in find_analyses(db)}


@pytest.fixture
def own(db, tmp_path):
    add(db, {"a": 1, "b": 2})
    analyse(db, "lab")
    with open_database(tmp_path / "own.db", site=tmp_path / "lab.db") as opened:
        prepare_workspace(opened)
        yield opened


def test_added_assays_follow_the_sites_and_stay_private(db, own):
    assert contents(own) == contents(db)
    add(own, {"c": 3})
    add(db, {"d": 4})
    assert contents(own) == [("a", 1), ("b", 2), ("d", 4), ("c", 3)]
    assert contents(db) == [("a", 1), ("b", 2), ("d", 4)]


def test_the_sites_rows_cannot_be_changed(db, own):
    with pytest.raises(UserError, match="belongs to one of the site's assays"):
        add(own, {"a": 9})
    with pytest.raises(Exception, match="readonly"):
        own.execute("delete from site.assays")
    own.rollback()
    remove_assays(own, ["a"])
    remove_space(own, "lab")
    assert contents(db) == contents(own) == [("a", 1), ("b", 2)]


def test_trees_go_out_of_date_with_either_side(db, own):
    analyse(own, "lab")
    assert statuses(own) == {1001: "current", 1: "current"}
    add(own, {"c": 3})
    assert statuses(own) == {1001: "behind", 1: "behind"}
    remove_assays(own, ["c"])
    assert statuses(own) == {1001: "stale", 1: "behind"}
    analyse(own, "lab")
    remove_assays(db, ["a"])
    assert statuses(own) == {1001: "stale", 1: "stale"}


def test_an_id_that_the_site_takes_later_still_means_the_visitors_assay(db, own):
    add(own, {"c": 3})
    add(db, {"c": 7})
    assert contents(own) == [("a", 1), ("b", 2), ("c", 3)]


def test_a_space_that_the_site_makes_anew_is_not_mixed_in(db, own):
    add(own, {"c": 3})
    remove_space(db, "lab")
    add(db, {"e": 5}, width=30)
    assert contents(own) == [("c", 3)]
