import json

from courses.models import Revision
from courses.parts import QuestionPlace, encode, parts_of
from markup.document import Exercise, Playground
from markup.lessons import parse_lesson


def test_parts_stored_by_the_first_release_still_open():
    revision = Revision(parts=["<p>Hi</p>", {"question": 0}, {"playground": "call: add\n"}])

    assert revision.body == ["<p>Hi</p>", QuestionPlace(0), Playground("call: add\n")]


def test_each_kind_of_activity_comes_back_as_itself():
    document = parse_lesson("```playground\ncall: add\n```\n\n```exercise\nid: a\n```\n")
    stored = json.loads(json.dumps([encode(part) for part in parts_of(document)]))

    assert Revision(parts=stored).activities == [Playground("call: add\n"), Exercise("id: a\n")]


def test_another_tools_exercise_directive_is_not_an_activity():
    assert parse_lesson("```{exercise} Add\nAdd two numbers.\n```\n").activities == []
