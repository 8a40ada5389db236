from django.urls import URLPattern, URLResolver, include, path

from teaching.views import (
    classes,
    code,
    grades,
    joining,
    learners,
    marks,
    members,
    people,
    problems,
    questions,
    reports,
    rosters,
    schedules,
    simulated,
)

app_name = "teaching"

of_a_class = [
    path("", classes.class_page, name="class"),
    path("join-link/", classes.join_link, name="join_link"),
    path("roster/", rosters.roster, name="roster"),
    path("invitations/", rosters.invitations, name="invitations"),
    path("invitations.csv", rosters.invitations_csv, name="invitations_csv"),
    path("schedule/", schedules.schedule, name="schedule"),
    path("sitting/<str:lesson>/", schedules.sitting, name="sitting"),
    path("members/", members.members, name="members"),
    path("rename/", classes.rename, name="rename_class"),
    path("delete/", classes.delete, name="delete_class"),
]
of_a_course: list[URLPattern | URLResolver] = [
    path("", reports.report, name="report"),
    path("grid/", reports.grid, name="grid"),
    path("labs/", reports.labs, name="labs"),
    path("readiness/", reports.readiness, name="readiness"),
    path("progress.csv", reports.progress_csv, name="progress_csv"),
    path("grades/", grades.grades, name="grades"),
    path("grades.csv", grades.grades_csv, {"name": "grades"}, name="grades_csv"),
    path("grades-canvas.csv", grades.grades_csv, {"name": "grades-canvas"}, name="canvas_csv"),
    path("grades-moodle.csv", grades.grades_csv, {"name": "grades-moodle"}, name="moodle_csv"),
    path("answers.csv", reports.answers_csv, name="answers_csv"),
    path("simulated/", simulated.simulated, name="simulated"),
    path("questions/", questions.quizzes, name="quizzes"),
    path("questions/<str:lesson>/", questions.quiz, name="quiz"),
    path("questions/<str:lesson>/regrade/", marks.regrade, name="regrade"),
    path("questions/<str:lesson>/void/<int:question_id>/", marks.void, name="void"),
    path("questions/<str:lesson>/accept/", marks.accept, name="accept"),
    path("questions/<str:lesson>/key/", marks.release, name="release"),
    path("learners/<int:learner_id>/", learners.learner, name="learner"),
    path("learners/<int:learner_id>/code/", code.code, name="code"),
    path("learners/<int:learner_id>/times/", schedules.own_times, name="own_times"),
    path("learners/<int:learner_id>/reset/", learners.reset, name="reset"),
    path("learners/<int:learner_id>/allowance/<str:lesson>/", learners.allowance, name="allowance"),
    path("learners/<int:learner_id>/excuse/<str:lesson>/", grades.excuse, name="excuse"),
    path("attempts/<int:attempt_id>/", marks.attempt, name="attempt"),
    path("problems/", problems.problems, name="problems"),
    path("problems/<int:report_id>/", problems.problem, name="problem"),
    path("classes/", classes.classes, name="classes"),
    path("classes/<int:class_id>/", include(of_a_class)),
    path("people/", people.people, name="people"),
    path("people/remove/", people.remove, name="remove_person"),
]
urlpatterns = [
    path("", reports.home, name="home"),
    # No course's slug has a tilde.
    path("~join/<slug:token>/", joining.join, name="join"),
    path("~invitation/<slug:token>/", joining.invitation, name="invitation"),
    path("<str:course>/", include(of_a_course)),
]
