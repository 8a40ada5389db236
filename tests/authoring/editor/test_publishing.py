import pytest

from markup.front import read_front_matter
from tests.authoring.editor.tab import Tab, take_quiz
from tests.factories import make_lesson, make_user, quiz


@pytest.fixture
def lesson(course):
    lesson = make_lesson(course, "Tools", quiz(2))
    for name in "ada", "bo":
        take_quiz(make_user(name), lesson)
    return lesson


def is_published(tab, lesson):
    lesson.refresh_from_db()
    return lesson.published.source == tab.text


def move_key(text, number):
    return text.replace(f"[x] Right {number}", f"[ ] Right {number}").replace(
        f"[ ] Wrong {number}a", f"[x] Wrong {number}a"
    )


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (
            lambda text: move_key(text, 1),
            "The key of “Question 1?” changes under 2 existing answers",
        ),
        (lambda text: text.replace("Right 1", "Something else"), "The key of “Question 1?”"),
        (lambda text: text.replace(quiz(1), ""), "“Question 1?” leaves the quiz, with 2 answers"),
        (lambda text: "---\nquiz: {attempts: 1}\n---\n" + text, "already reached by 2 learners"),
    ],
)
def test_publish_first_says_what_it_means_for_learners(tab, lesson, edit, told):
    scores = list(lesson.attempts.values_list("earned", "possible"))

    assert told in tab.press("publish", edit(tab.text))
    assert not is_published(tab, lesson)

    tab.press("publish")
    assert is_published(tab, lesson)
    assert list(lesson.attempts.values_list("earned", "possible")) == scores


@pytest.mark.parametrize(("old", "new"), [("Question 1?", "Questions 1?"), ("Right 1", "Right 1.")])
def test_a_typo_is_mended_in_one_step(tab, lesson, old, new):
    tab.press("publish", tab.text.replace(old, new))

    assert is_published(tab, lesson)
    assert lesson.questions.count() == 2


def test_agreeing_covers_only_what_was_shown(tab, lesson):
    tab.press("publish", move_key(tab.text, 1))

    assert "The key of “Question 2?”" in tab.press("publish", move_key(tab.text, 2))
    assert not is_published(tab, lesson)


@pytest.mark.parametrize(("old", "new"), [("[x] Right 1", "[ ] Right 1"), ("Wrong 1a", "Wrong 1b")])
def test_errors_stop_publishing_but_not_saving(tab, lesson, old, new):
    said = tab.press("publish", tab.text.replace(old, new))

    assert "not published. Mend this error first: Line" in said
    assert not is_published(tab, lesson)
    assert lesson.latest.source == tab.text


@pytest.mark.parametrize("front", ["draft: true", "Draft: yes # soon", "{topic: A, draft: true}"])
def test_publishing_a_draft_asks_and_then_ends_the_draft(tab, lesson, front):
    assert "draft: true" in tab.press("publish", f"---\n{front}\n---\n{tab.text}")
    assert not is_published(tab, lesson)

    tab.press("publish")

    assert is_published(tab, lesson)
    assert not read_front_matter(tab.text).draft


def test_author_is_told_when_a_published_lesson_stays_hidden(author, lesson):
    lesson.course.modules.update(unpublished=True)
    tab = Tab(author, lesson)

    assert "hidden from learners" in tab.press("publish", tab.text + "More.")
