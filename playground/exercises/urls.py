from django.urls import path

from playground.exercises import views

app_name = "exercises"
urlpatterns = [
    path("server/", views.your_server, name="your_server"),
    path("exercise/job/", views.job, name="job"),
    path("exercise/result/", views.result, name="result"),
    path("exercise/save/", views.save, name="save"),
    path("exercise/solution/", views.solution, name="solution"),
    path("exercise/download/", views.download, name="download"),
    path("exercise/frame/", views.frame, name="frame"),
    path("runtime/", views.manifest, name="manifest"),
    path("runtime/<slug:name>", views.bundle, name="bundle"),
]
