import pytest
from test_install import with_broken_numba  # noqa: F401


@pytest.mark.parametrize("node", ["detector", "trainer"])
def test_a_node_shows_why_an_import_failed_in_one_line(with_broken_numba, node):  # noqa: F811
    assert len(with_broken_numba(f"from spor_ros.ros.main import {node}; {node}()")) == 1
