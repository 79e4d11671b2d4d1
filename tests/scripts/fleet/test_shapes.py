import pytest

from scripts.fleet import Fleet
from scripts.fleet.shapes import build


def rows(fleet):
    found = set()
    for agent in fleet.agents.values():
        for target, state in agent.truth().items():
            members = state.leases if agent.role == "dhcp" else [row for row in state if row[0] != "@"]
            found |= {(agent.name, target, row) for row in members}
    return found


@pytest.mark.parametrize(
    ("shape", "scale", "agents", "targets", "size"),
    [("large", 0.1, 6, 604, 20_000), ("flat", 0.01, 4, 8, 2_000), ("small", 1, 6, 364, 5_286)],
)
def test_a_shape_has_its_agents_targets_and_rows(fleet, shape, scale, agents, targets, size):
    build(fleet, shape, scale)
    assert (len(fleet.agents), sum(map(len, fleet.truth().values())), len(rows(fleet))) == (agents, targets, size)


def test_churn_adds_changes_and_removes_its_share_of_rows(fleet):
    build(fleet, "small")
    before = rows(fleet)
    assert fleet.churn(0.1) == 529
    gone, new = before - rows(fleet), rows(fleet) - before
    assert len(gone) == pytest.approx(400, abs=40)
    assert len(new) == pytest.approx(400, abs=40)
    assert {agent for agent, _, _ in gone} == set(fleet.agents)


def test_the_same_seed_gives_the_same_fleet(fleet):
    with Fleet() as twin:
        for each in (fleet, twin):
            build(each, "small")
            each.churn(0.05)
        assert fleet.truth() == twin.truth()
