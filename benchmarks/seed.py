"""Run inside a bench's site: makes the people who will be timed, and prints what rows need."""

import json
import sys

import django

CROWD = 300
CLASS_SIZE = 100


def main(slug):
    from django.db import connection
    from django.test import Client
    from django.utils import timezone

    from accounts.models import User
    from courses.models import Course
    from courses.progress import mark_complete
    from quizzes.models import Attempt

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client.session.session_key

    def session_of(handle):
        user = User.objects.create_user(f"{handle}@bench.example", name=handle)
        return user, sign_in(user)

    course = Course.objects.get(slug=slug)
    lessons = list(course.lessons.live().in_order().select_related("published"))
    quizzes = [each for each in lessons if each.published.question_count]
    exams = [each for each in quizzes if each.published.rules.minutes]
    plain = [each for each in quizzes if each not in exams and not each.published.require]
    full = [each for each in plain if "```playground" in each.published.source] or plain or lessons
    lesson = sorted(full, key=lambda each: len(each.published.source))[len(full) // 2]

    learner, learner_session = session_of("learner")
    done = [each for each in lessons[::2] if each != lesson]
    for each in done:
        mark_complete(learner.pk, each, timezone.now())
    teacher, teacher_session = session_of("teacher")
    for kind in ("author", "instructor"):
        course.roles.create(user=teacher, kind=kind)
    course_class = course.classes.create(name="Bench")
    members = list(course.roles.filter(kind="learner").values_list("pk", flat=True)[:CLASS_SIZE])
    course.roles.filter(pk__in=members).update(course_class=course_class)
    regulars = User.objects.filter(roles__course_class=course_class)
    # A real learner's extension would keep that quiz from everyone who is in no class.
    course.windows.filter(learner__in=regulars).delete()
    course.extra_times.filter(learner__in=regulars).delete()
    regulars.update(simulated=False, is_active=True)
    attempt = Attempt.objects.filter(lesson=lesson).first()
    facts = {
        "course": slug,
        "lesson": lesson.slug,
        "lessons": [each.slug for each in lessons],
        "exam": exams[0].slug if exams else None,
        "revision": lesson.published_id,
        "question": lesson.questions.values_list("pk", flat=True).first(),
        "module": lesson.module_id,
        "class": course_class.pk,
        "attempt": attempt and attempt.pk,
        "member": course.roles.filter(kind="learner").first().user_id,
        "learner": learner_session,
        "teacher": teacher_session,
        "regulars": [sign_in(user) for user in regulars],
        "crowd": [session_of(f"crowd{number}")[1] for number in range(CROWD)],
    }
    if connection.vendor == "postgresql":  # which it would do by itself in a while
        connection.cursor().execute("VACUUM ANALYZE")
    print(json.dumps(facts))


if __name__ == "__main__":
    django.setup()
    main(sys.argv[1])
