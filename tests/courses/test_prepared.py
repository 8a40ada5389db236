from datetime import timedelta

import pytest
from django.utils import timezone

from courses.models import Lesson
from courses.prepared import prepared
from tests.factories import make_course, make_lesson
from tests.learning.forms import at_once


def lessons_in(course_ids, slug, before):
    found = Lesson.objects.filter(course_id__in=course_ids, published__created_at__lt=before)
    return found.exclude(slug=slug).select_related("course", "published").order_by("id")


rows_in = prepared(lessons_in)


def test_prepared_query_gives_what_the_plain_one_does_and_is_never_stale(course):
    other, soon = make_course("other"), timezone.now() + timedelta(minutes=1)
    for title, where in [("One", course), ("Two", other), ("Three", course)]:
        make_lesson(where, title)
        for ids in ([], [course.pk], [other.pk], [other.pk, course.pk]):
            for arguments in [("two", soon), ("' OR 1 --", soon), ("", soon - timedelta(hours=1))]:
                assert rows_in(ids, *arguments) == list(lessons_in(ids, *arguments))

    [two] = rows_in([other.pk], "", soon)
    assert (two.course.slug, two.published.parts) == (
        "other",
        Lesson.objects.get(slug="two").published.parts,
    )


@pytest.mark.django_db(transaction=True)
def test_threads_get_their_own_rows():
    lessons = [make_lesson(make_course(f"course{n}")) for n in range(4)]

    def read(lesson):
        return {row for _ in range(100) for row in rows_in([lesson.course_id], "", timezone.now())}

    assert at_once(*(lambda each=each: read(each) for each in lessons)) == [{n} for n in lessons]
