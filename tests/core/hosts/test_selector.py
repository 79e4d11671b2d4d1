import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Invalid
from core.hosts.selector import Matcher, parse, write


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("", ""),
        (" { } ", ""),
        ('instance_id="cmdb_7"', 'instance_id="cmdb_7"'),
        (" { a = 'x\"y' ,\n b !~ `\\d+`, } ", r'a="x\"y", b!~"\\d+"'),
        (r'host=~"10\.1\\..*"', r'host=~"10\\.1\\..*"'),
        (r'site=~"\\p{Han}+", b!="}"', r'site=~"\\p{Han}+", b!="}"'),
    ],
)
def test_spellings(typed, written):
    assert write(parse(typed)) == written


@pytest.mark.parametrize(
    "typed",
    ["a=b", 'a="b', 'a="b" c="d"', 'up{a="b"}', 'a="b"}[1h] or x{c="d"', '__name__="up"', 'a=~"("', ",", '1="b"', "{"],
)
def test_anything_but_matchers_is_refused(typed):
    with pytest.raises(Invalid):
        parse(typed)


@given(st.text())
def test_any_value_stays_a_value(value):
    assert parse(write([Matcher("a", "=", value)])) == [("a", "=", value)]
