from django.contrib.sitemaps.views import sitemap
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from learning.views import (
    account,
    certificates,
    courses,
    files,
    grades,
    home,
    lessons,
    problems,
    quizzes,
    review,
    schedule,
    search,
    site,
)

app_name = "learning"

lesson_urls = [
    path("", lessons.lesson, name="lesson"),
    path("complete/", lessons.complete, name="complete"),
    path("quiz/", quizzes.quiz, name="quiz"),
    path("quiz/save/", quizzes.save, name="save"),
    path("quiz/state/", quizzes.state, name="quiz_state"),
    path("problem/", problems.report, name="report_problem"),
    path("attempts/<int:number>/", quizzes.attempt, name="attempt"),
]

# No lesson's slug is "-".
course_urls: list[URLPattern | URLResolver] = [
    path("", courses.course, name="course"),
    path("-/files/<path:path>", files.file, name="file"),
    path("-/schedule/", schedule.schedule, name="schedule"),
    path("-/practise/", review.practise, name="practise"),
    path("-/grade/", grades.grade, name="grade"),
    path("-/certificate/", certificates.claim, name="claim_certificate"),
    path("<str:lesson_slug>/", include(lesson_urls)),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("courses/", RedirectView.as_view(url="/"), name="courses"),
    path("courses/<str:course_slug>/", include(course_urls)),
    path("calendars/<slug:token>.ics", schedule.calendar, name="calendar"),
    path("review/", review.review, name="review"),
    path("search/", search.search, name="search"),
    path("theme/", site.theme, name="theme"),
    path("logo", site.logo, name="logo"),
    path("robots.txt", site.robots, name="robots"),
    path("sitemap.xml", sitemap, {"sitemaps": {"public": site.PublicPages}}, name="sitemap"),
    path("me/", account.account, name="account"),
    path("me/reports/", problems.own_reports, name="problems"),
    path("certificates/<uuid:certificate_id>/", certificates.certificate, name="certificate"),
]
