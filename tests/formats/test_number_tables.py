import numpy as np

from emage_cluster.formats.number_tables import matrix_report
from emage_cluster.formats.report import format_report


def test_a_matrix_is_written_as_any_other_report():
    labels = ["eve", "=1+1", '"=1+1"', '5" end']
    rows = [{"id": label, '"a"': 0.5} for label in labels]
    written = b"".join(matrix_report("id", labels, ['"a"'], np.full((4, 1), 0.5)))
    assert written.decode() == format_report(["id", '"a"'], rows)
