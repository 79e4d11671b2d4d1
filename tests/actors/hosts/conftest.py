from contextlib import closing

import psycopg2
import pytest


@pytest.fixture
def other(stack, database):
    """A cursor on a second connection, whose transaction stays open until the test ends it."""
    with closing(psycopg2.connect(stack.variables["DATABASE_URL"])) as connection:
        yield connection.cursor()
