import json
import re
import shlex
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.redaction import redact


def lines(name):
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return text.replace("␛", "\x1b").splitlines()[1:]


def words(text):
    return re.findall(r"\w+", re.sub(r"(?:\x1b|\\u001b)\[[\d;]*m", "", text))


@pytest.mark.parametrize("line", lines("secrets.txt"))
def test_the_secret_goes_and_every_other_word_stays(line):
    redacted = redact(re.sub("[«»]", "", line))
    assert words(redacted) == words(re.sub("«.*?»", " ", line))
    assert "***" in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize("line", lines("harmless.txt"))
def test_a_look_alike_is_unchanged(line):
    assert redact(line) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mysql\0-pswordfish\0shop", "mysql -p*** shop"),
        ("pass\0word=swordfish", "password=***"),
        ("sec\u00adret\u200d=swordfish\x7f", "secret=***"),
        ("--token\u00a0swordfish\n--port\t1", "--token *** --port 1"),
        ("pass\r\nword=swordfish to\tken: swordfish", "password=*** token: ***"),
        ("--password\vswordfish\x1f--token\x85swordfish", "--password *** --token ***"),
        ("app\0--pass\0wordsmith", "app --pass ***"),
        ("ＡＢ（１）： ｐａｓｓｗｏｒｄ＝swordfish end", "ＡＢ（１）： password=*** end"),
        ("half \ud800a pair", "half a pair"),
        ("İİİİ password=swordfish end", "İİİİ password=*** end"),
    ],
)
def test_invisible_characters_go_and_hide_nothing(text, expected):
    assert redact(text) == expected


def test_a_long_secret_goes_whole():
    assert redact(f"token={'a1' * 100_000} end") == "token=*** end"


WRITERS = [
    lambda password: f"app --password {shlex.quote(password)} --port 1",
    lambda password: f"DB_PASS={shlex.quote(password)} app --port 1",
    lambda password: json.dumps({"password": password, "port": 1}),
    lambda password: json.dumps(json.dumps({"password": password, "port": 1})),
    lambda password: repr(["app", "--password", password, "--port"]),
]


@given(st.text(string.punctuation + " ", max_size=3), st.sampled_from(WRITERS))
def test_a_properly_quoted_password_goes_whole_whatever_is_in_it(middle, write):
    redacted = redact(write(f"Zq7x{middle}Wv9k"))
    assert ("Zq7x" in redacted, "Wv9k" in redacted, "port" in redacted) == (False, False, True)


PIECES = [*" \"'\\=:;&,{}[]@/\n\0", "\x1b[", "password", "--token", "key", "mysql", "-p", "://", "a1b2c3d4", "***"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join))
def test_any_text_becomes_printable_and_then_stands(text):
    redacted = redact(text)
    assert redacted.isprintable()
    assert redact(redacted) == redacted
