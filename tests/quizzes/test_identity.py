import pytest

from tests.factories import lesson_source, make_lesson, publish


def written(*questions):
    """Each question is "prompt|right choice|other choice|..."."""
    blocks = []
    for prompt, right, *wrong in (question.split("|") for question in questions):
        choices = "".join(f"- [ ] {text}\n" for text in wrong)
        blocks.append(f"<quiz>\n{prompt}\n- [x] {right}\n{choices}</quiz>")
    return "\n\n".join(blocks)


def identities(lesson):
    versions = lesson.published.question_versions.order_by("position")
    return [version.question_id for version in versions]


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        (["One?|a|b|c", "Two?|d|e|f"], ["Two?|d|e|f", "One?|b|c|a"], [1, 0]),
        (["Whcih?|a|b|c"], ["Which one?|a|b|c"], [0]),
        (["Capital of France?|a|b|c"], ["Capital of Norway?|c|a|b"], [None]),
        (["Which is safe?|a|b|c"], ["Which is not safe?|b|a|c"], [None]),
        (["Who sends it?|a|b|c"], ["Name the largest.|a|b|c"], [None]),
        (["Which?|a|b|c"], ["Which?|x|y"], [0]),
        (["Which?|a|b|c"], ["What?|x|y|z"], [None]),
        (["Which?|a|b", "Which?|c|d"], ["Which?|c|d", "Which?|a|x"], [1, None]),
        (["Is it safe?|Yes|No", "Is it safe?|No|Yes"], ["Is it safe?|No|Yes"], [1]),
        (["Is it safe?|Yes|No"], ["Is it safe?|No|Yes", "Is it safe?|Yes|No"], [None, 0]),
        (["Which?|a|b", "Which?|b|a"], ["Which?|b|a", "Which?|a|b"], [1, 0]),
        (["Which?|a|b", "Which?|b|a"], ["Which?|b|a", "Which?|b|a"], [0, 1]),
        (["One?|a|b|c", "Two?|a|b|c"], ["One?|a|b|c", "Three?|a|b|c"], [0, None]),
        (["Tools are called.|True|False"], ["Sessions exist.|False|True"], [None]),
        (["Tools are caled.|True|False"], ["Tools are called.|True|False"], [0]),
    ],
)
def test_question_keeps_its_identity_while_something_singles_it_out(course, before, after, kept):
    lesson = make_lesson(course, body=written(*before))
    old = identities(lesson)

    publish(lesson, lesson_source("Tools", written(*after)))

    assert [old.index(id_) if id_ in old else None for id_ in identities(lesson)] == kept


def test_a_corrected_key_stays_with_its_question_after_a_twin_was_deleted(course):
    lesson = make_lesson(course, body=written("Which?|a|b|c", "Which?|b|a|c"))
    second = identities(lesson)[1]
    publish(lesson, lesson_source("Tools", written("Which?|b|a|c")))

    publish(lesson, lesson_source("Tools", written("Which?|c|a|b")))

    assert identities(lesson) == [second]
