"""Reading DNS messages, held against dnspython."""

import struct
from contextlib import suppress

import dns.message
import dns.name
import dns.rrset
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.sources.axfr.records import record_of
from actors.sources.axfr.text import parse_name, strings_text, text_strings
from actors.sources.axfr.wire import MALFORMED, Reply

labels = st.sampled_from([b"a", b"corp", b"test", b"@", b"1"]) | st.binary(min_size=1, max_size=30)
names = st.lists(labels, min_size=1, max_size=5).map(lambda each: dns.name.Name([*each, b""]))


def message_of(pairs):
    message = dns.message.make_response(dns.message.make_query("corp.test", "AXFR"))
    message.answer = [dns.rrset.from_text(owner, 60, "IN", "MX", f"10 {target}") for owner, target in pairs]
    return message.to_wire()


@given(st.lists(st.tuples(names, names), max_size=8))
def test_any_name_is_spelled_so_that_it_can_be_read_back(pairs):
    reply = Reply(message_of(pairs))
    values = [record_of(reply, entry, "corp.test").value for entry in reply.answers]
    read = [
        (parse_name(e.owner), parse_name(v.removeprefix("10 "))) for e, v in zip(reply.answers, values, strict=True)
    ]
    assert read == pairs


@given(st.lists(st.tuples(names, names), min_size=1, max_size=3), st.integers(0), st.binary(min_size=1, max_size=2))
def test_a_damaged_message_is_refused_or_gives_text_that_can_be_stored(pairs, position, damage):
    wire = bytearray(message_of(pairs))
    position %= len(wire)
    wire[position : position + len(damage)] = damage
    texts = []
    with suppress(*MALFORMED):
        reply = Reply(bytes(wire))
        texts = [each.name + each.value for each in (record_of(reply, entry, "corp.test") for entry in reply.answers)]
    assert b"\0" not in "".join(texts).encode()


def with_record(name, record_type=1, data=b"\1\2\3\4"):
    return struct.pack("!6H", 0, 0, 0, 1, 0, 0) + name + struct.pack("!HHIH", record_type, 1, 0, len(data)) + data


@pytest.mark.parametrize("name", [b"\xc0\x0c", b"\1a\xc0\x0c", b"\xc0\x20", b"\x41a\0", b"\1a" * 128 + b"\0"])
def test_a_name_that_loops_or_is_too_long_is_refused(name):
    with pytest.raises(ValueError, match="a name is"):
        Reply(with_record(name))


def test_data_that_does_not_fit_its_type_is_kept_as_bytes():
    reply = Reply(with_record(b"\1a\4test\0", data=b"\1\2"))
    assert record_of(reply, reply.answers[0], "test").value == "\\# 2 0102"


@given(st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=100), st.integers(1, 20))
def test_a_text_value_of_any_length_reads_back_as_it_was_written(text, times):
    assert strings_text(text_strings(text * times)) == text * times
