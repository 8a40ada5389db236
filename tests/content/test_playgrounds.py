import pytest
import yaml

from tests.content.course import LESSONS
from tests.playground.player import play, prove

pytestmark = pytest.mark.usefixtures("sandbox")

BLOCKS = {
    f"{name}:{block.line}": block.source
    for name, lesson in LESSONS.items()
    for block in lesson.playgrounds
}
GOALS = {place: yaml.safe_load(source).get("goal") for place, source in BLOCKS.items()}
LABS = [place for place in BLOCKS if GOALS[place]]


def test_every_lesson_has_a_lab():
    assert {place.split(":")[0] for place in LABS} == set(LESSONS)


def test_every_lab_has_an_id_so_that_a_new_condition_keeps_its_learners_success():
    assert [place for place in LABS if "id" not in yaml.safe_load(BLOCKS[place])] == []


@pytest.mark.parametrize("place", BLOCKS)
def test_block_plays_and_its_start_solves_nothing(place):
    run = play(BLOCKS[place])

    assert run.exchanges
    assert run.verdict.kind != "no-reply"
    if goal := GOALS[place]:
        assert run.steps_met < len(goal)


@pytest.mark.parametrize("place", LABS)
def test_solutions_meet_their_steps_and_near_misses_do_not(place):
    assert all(len(step["near_misses"]) >= 2 for step in GOALS[place])
    assert prove(BLOCKS[place]) == []
