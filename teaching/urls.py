from django.urls import URLPattern, URLResolver, include, path

from teaching.views import (
    attempts,
    classes,
    invitations,
    joining,
    learners,
    problems,
    questions,
    regrades,
    reports,
    schedules,
    staff,
)

app_name = "teaching"

of_a_class = [
    path("", classes.class_page, name="class"),
    path("join-link/", classes.join_link, name="join_link"),
    path("roster/", invitations.roster, name="roster"),
    path("invitations/", invitations.sheet, name="invitations"),
    path("invitations.csv", invitations.sheet_csv, name="invitations_csv"),
    path("schedule/", schedules.schedule, name="schedule"),
    path("sitting/<str:lesson>/", schedules.sitting, name="sitting"),
    path("members/", classes.members, name="members"),
    path("rename/", classes.rename, name="rename_class"),
    path("delete/", classes.delete, name="delete_class"),
]
of_a_course: list[URLPattern | URLResolver] = [
    path("", reports.report, name="report"),
    path("grid/", reports.grid, name="grid"),
    path("labs/", reports.labs, name="labs"),
    path("readiness/", reports.readiness, name="readiness"),
    path("progress.csv", reports.download, {"name": "progress"}, name="progress_csv"),
    path("grades/", reports.grades, name="grades"),
    path("grades.csv", reports.download, {"name": "grades"}, name="grades_csv"),
    path("grades-canvas.csv", reports.download, {"name": "grades-canvas"}, name="canvas_csv"),
    path("grades-moodle.csv", reports.download, {"name": "grades-moodle"}, name="moodle_csv"),
    path("answers.csv", reports.download, {"name": "answers"}, name="answers_csv"),
    path("simulated/", classes.simulated, name="simulated"),
    path("questions/", questions.quizzes, name="quizzes"),
    path("questions/<str:lesson>/", questions.quiz, name="quiz"),
    path("questions/<str:lesson>/regrade/", regrades.regrade, name="regrade"),
    path("questions/<str:lesson>/void/<int:question_id>/", regrades.void, name="void"),
    path("questions/<str:lesson>/accept/", regrades.accept, name="accept"),
    path("questions/<str:lesson>/key/", questions.release, name="release"),
    path("learners/<int:learner_id>/", learners.learner, name="learner"),
    path("learners/<int:learner_id>/code/", learners.code, name="code"),
    path("learners/<int:learner_id>/times/", schedules.own_times, name="own_times"),
    path("learners/<int:learner_id>/reset/", learners.reset, name="reset"),
    path("learners/<int:learner_id>/allowance/<str:lesson>/", learners.allowance, name="allowance"),
    path("learners/<int:learner_id>/excuse/<str:lesson>/", learners.excuse, name="excuse"),
    path("attempts/<int:attempt_id>/", attempts.attempt, name="attempt"),
    path("problems/", problems.problems, name="problems"),
    path("problems/<int:report_id>/", problems.problem, name="problem"),
    path("classes/", classes.classes, name="classes"),
    path("classes/<int:class_id>/", include(of_a_class)),
    path("people/", staff.people, name="people"),
    path("people/remove/", staff.remove, name="remove_person"),
]
urlpatterns = [
    path("", reports.home, name="home"),
    # No course's slug has a tilde.
    path("~join/<slug:token>/", joining.join, name="join"),
    path("~invitation/<slug:token>/", joining.invitation, name="invitation"),
    path("<str:course>/", include(of_a_course)),
]
