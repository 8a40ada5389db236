import pytest
from django.test import Client

from authoring.models import WorkingCopy
from courses.models import Lesson
from tests.authoring.editor.tab import Tab, url_of, words
from tests.factories import client_of, publish


def latest(lesson):
    return Lesson.objects.get(pk=lesson.pk).latest.source


def test_nothing_reaches_learners_until_publish(tab, lesson, learner):
    reader = client_of(learner)
    tab.press("autosave", tab.text + "Alpha")
    assert "Draft saved" in tab.press("save")
    assert "Alpha" not in reader.get(lesson.get_absolute_url()).text

    assert "Published." in tab.press("publish")

    assert "Alpha" in reader.get(lesson.get_absolute_url()).text
    assert lesson.revisions.count() == 2


@pytest.mark.parametrize("action", ["autosave", "save", "publish"])
@pytest.mark.parametrize("source", ["# Tools\n\nA & <b>B</b>\n", "\n\n# Tools", "\ufeff# T\r\n"])
def test_unchanged_text_is_no_change(author, lesson, action, source):
    publish(lesson, source)

    Tab(author, lesson).press(action)

    assert lesson.revisions.count() == 2
    assert not WorkingCopy.objects.exists()


def test_typing_is_there_on_return_for_its_author_alone(tab, author, coauthor, lesson):
    original = tab.text
    tab.press("autosave", original + "Alpha")

    assert Tab(coauthor, lesson).text == original
    again = Tab(author, lesson)
    assert again.text == original + "Alpha"
    assert "what you last typed" in again.words
    again.press("discard")
    assert Tab(author, lesson).text == original
    assert lesson.revisions.count() == 1


@pytest.mark.parametrize("who", ["author", "coauthor"])
@pytest.mark.parametrize("action", ["save", "publish"])
def test_later_save_is_stopped_and_loses_neither_text(request, tab, lesson, who, action):
    user = request.getfixturevalue(who)
    second = Tab(user, lesson)
    tab.press("save", tab.text.replace("First.", "First. Alpha"))

    second.press(action, second.text + "Beta")
    said = second.press(action)

    assert "Your save was stopped" in said
    assert "added: First. Alpha" in said
    assert "Beta" in second.text
    assert "Beta" in Tab(user, lesson).text
    assert "Beta" not in latest(lesson)

    second.press("combine")
    second.press("save")
    assert latest(lesson) == "# Tools\n\nFirst. Alpha\n\nSecond.\n\nThird.\nBeta"
    assert not WorkingCopy.objects.exists()


def test_saving_over_holds_only_for_the_revision_that_was_shown(tab, coauthor, lesson):
    second = Tab(coauthor, lesson)
    tab.press("save", "Alpha")
    second.press("save", "Beta")
    tab.press("save", "Gamma")

    assert "Your save was stopped" in second.press("overwrite")
    second.press("overwrite")

    sources = lesson.revisions.order_by("id").values_list("source", flat=True)
    assert list(sources)[1:] == ["Alpha", "Gamma", "Beta"]


def test_autosave_never_overwrites_another_tab(tab, author, lesson):
    second = Tab(author, lesson)
    tab.press("autosave", "Alpha")

    assert "another tab" in second.press("autosave", "Beta")
    second.press("save")

    assert latest(lesson) == "Beta"
    assert Tab(author, lesson).text == "Alpha"


def test_a_repeated_save_makes_one_revision(tab, lesson):
    fields = tab.fields
    tab.press("save", "Alpha")
    tab.fields = fields

    assert "stopped" not in tab.press("save", "Alpha")
    assert lesson.revisions.count() == 2


@pytest.mark.parametrize("base", ["", "x", "9" * 30, "²"])
def test_text_of_unknown_origin_replaces_nothing(tab, lesson, base):
    tab.press("save", "Alpha")
    tab.fields["base"] = base

    assert "Your save was stopped" in tab.press("save", "Beta")


def test_a_form_without_text_does_not_empty_the_lesson(client, lesson):
    assert client.post(url_of("edit", lesson), {"action": "publish"}).status_code == 400
    assert lesson.revisions.count() == 1


def test_text_comes_back_when_the_sign_in_has_expired(lesson):
    response = Client().post(url_of("edit", lesson), {"source": "Alpha", "action": "save"})

    assert "not saved" in words(response)
    assert "Alpha</textarea>" in response.text
    assert lesson.revisions.count() == 1


def test_text_comes_back_when_the_role_was_taken_away(tab, author):
    author.roles.all().delete()

    response = tab.client.post(tab.url, tab.fields | {"source": "Alpha", "action": "save"})

    assert response.status_code == 403
    assert "Alpha</textarea>" in response.text


def test_history_shows_who_changed_what_and_restores_it(tab, client, author, lesson):
    first = lesson.latest
    tab.press("publish", tab.text.replace("Second.", "Alpha."))
    tab.press("autosave", "Still typing")
    second = lesson.revisions.latest("id")

    assert "Revision 2 Published Author," in words(client.get(url_of("history", lesson)))
    shown = words(client.get(url_of("revision", lesson, second.pk)))
    assert "removed: Second. 5added: Alpha." in shown

    client.post(url_of("revision", lesson, first.pk))

    lesson.refresh_from_db()
    assert Tab(author, lesson).text == lesson.latest.source == first.source
    assert lesson.published == second
    assert lesson.revisions.filter(source="Still typing").exists()
