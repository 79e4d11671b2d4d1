import pytest

from core.bulk import cells
from core.errors import Invalid
from core.spreadsheets import Row


@pytest.mark.parametrize("cell", ["5400", "5,400", "5\u202f400", "5400.00", "５４００", "90m", "1H 30m"])
def test_a_ttl_is_read_as_people_and_spreadsheets_write_it(cell):
    assert cells.ttl(Row(2, {"ttl": cell})) == 5400


@pytest.mark.parametrize("cell", ["5.400", "-1", "1.5h", "h", "1h30", "9" * 5000])
def test_a_ttl_that_is_unclear_is_refused(cell):
    with pytest.raises(Invalid):
        cells.ttl(Row(2, {"ttl": cell}))
