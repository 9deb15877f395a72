from emage_cluster.formats.point_tables import read_point_tables


def test_a_row_of_totals_is_no_point(tmp_path):
    path = tmp_path / "cells.csv"
    path.write_text("cell,x (µm),y (µm),eve\na,1,2,0.25\nb,3,4,0.5\nTotal,4,6,0.75\n", "utf-8")
    points = read_point_tables(path, None, [])
    assert (points.positions.tolist(), points.genes) == ([[2, 1], [4, 3]], ["eve"])
    assert points.values(0).tolist() == [0.25, 0.5]
