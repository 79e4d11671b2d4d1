from db.capacity import Gap, Sample
from tests.support.history import hour
from webapp.pages.chart import usage_chart


def drawn(samples, gaps, last_read):
    samples = [Sample(hour(at), used, 100) for at, used in samples]
    chart = usage_chart(samples, [Gap(*map(hour, gap)) for gap in gaps], hour(last_read))
    return [[(step.sample.used, step.left, step.right) for step in line] for line in chart.lines]


def test_the_line_breaks_where_the_scope_was_not_read():
    assert drawn([(0, 5), (10, 6), (60, 7)], [(20, 60), (70, 100)], 100) == [
        [(5, 0, 10), (6, 10, 20)],
        [(7, 60, 70)],
        [(7, 100, 100)],
    ]


def test_a_period_that_begins_in_a_gap_begins_with_no_line():
    assert drawn([(0, 5), (50, 7)], [(-30, 50)], 100) == [[(7, 50, 100)]]


def test_a_single_read_fills_the_width():
    assert drawn([(0, 5)], [], 0) == [[(5, 0, 100)]]
