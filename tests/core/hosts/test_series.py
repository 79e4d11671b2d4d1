from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from core.hosts.series import LONGEST_ROUND_SECONDS, spans_around


@given(st.lists(st.integers(0, 7200)))
def test_a_few_separate_spans_hold_every_round(times):
    spans = spans_around(times)

    assert len(spans) <= 6
    assert all(newer[0] > older[1] for newer, older in pairwise(spans))
    for time in times:
        assert any(start + LONGEST_ROUND_SECONDS <= time <= end - LONGEST_ROUND_SECONDS for start, end in spans)


def test_one_silent_host_does_not_widen_the_span_of_the_others():
    assert spans_around([3600, 3590, 200]) == [(3470, 3720), (80, 320)]
