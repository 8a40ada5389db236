from django.urls import path

from playground import views

app_name = "playground"
urlpatterns = [
    path("", views.workbench, name="workbench"),
    path("send/", views.send, name="send"),
    path("resume/", views.resume, name="resume"),
    path("code/", views.code, name="code"),
    path("app/", views.app, name="app"),
]
