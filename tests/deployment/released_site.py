"""Run by test_upgrade.py on the released code, with its own test helpers, to fill a site."""

import django

BLANKS = "<quiz>\nA [[tool]] and a [[prompt]].\n</quiz>"
WHICH = "<quiz>\nWhich?\n- [{}] Ant\n- [{}] Bee\n</quiz>"


def main():
    from django.http import QueryDict
    from quizzes.sheets import Ticket
    from teaching.regrading import apply_regrade

    from playground.models import LabAttempt
    from quizzes.attempts import save_answers, start_attempt
    from quizzes.history import Taker
    from teaching.cohorts import Cohort
    from teaching.simulation import add_simulated_class
    from tests.factories import (
        give_role,
        lesson_source,
        make_course,
        make_lesson,
        make_user,
        publish,
        quiz,
    )
    from tests.teaching.school import answer, complete, enrol, score

    course = make_course(topics={"Basics": 1})
    teacher = give_role(make_user("teacher"), course, "instructor")
    red = course.classes.create(name="Red")
    ann, bo, _ = (enrol(red, handle) for handle in ("ann", "bo", "absent"))
    alone = make_user("alone")
    thirds = make_lesson(course, "Thirds", quiz(3), "topic: Basics")
    blanks = make_lesson(course, "Blanks", f"{BLANKS}\n\n{quiz(1)}", "topic: Basics")
    keyed = make_lesson(course, "Keyed", WHICH.format("x", " "))
    exam = make_lesson(course, "Exam", quiz(2), "quiz: {minutes: 600}")
    gone = make_lesson(course, "Gone", quiz(2))
    add_simulated_class(course, 15)
    give_role(make_user("tutor", time_zone="Europe/Berlin"), course, "instructor", red)
    red.due_dates.create(module=thirds.module, date="0020-07-01")  # typed as 20

    score(ann, thirds, 1, 0, 0)
    score(ann, thirds, 1, 1, 0)
    score(bo, thirds, 0, 0, 1)
    score(bo, thirds, 0, 0, 0)
    score(alone, gone, 1, 0)
    answer(ann, blanks, ["Tool", "prompt"], "Right 1")
    answer(alone, blanks, ["tool", "=resource"], "Right 1")
    answer(ann, keyed, "Ant")
    answer(bo, keyed, "Bee")
    complete(ann, thirds, blanks, gone)
    LabAttempt.objects.create(learner=bo, lesson=blanks, lab="sum")

    publish(keyed, lesson_source("Keyed", WHICH.format(" ", "x")))
    assert apply_regrade(Cohort.of(course), keyed, set(), teacher)
    unfair = thirds.questions.get(prompt="Question 3?")
    assert apply_regrade(Cohort.of(course), thirds, {unfair.pk}, teacher)
    course.lessons.filter(pk=gone.pk).update(published=None)

    ticket = Ticket(exam.pk, exam.published_id, 1, bo.pk)
    start_attempt(Taker(bo.pk), exam, ticket)
    shown = bo.attempts.get(lesson=exam).answers.get(position=0)
    form = QueryDict(f"q0={shown.order.index(0)}")
    assert save_answers(Taker(bo.pk), ticket, form, everything=True)


if __name__ == "__main__":
    django.setup()
    main()
