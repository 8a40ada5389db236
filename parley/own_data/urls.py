from django.urls import path

from parley.own_data import views

app_name = "own_data"
urlpatterns = [
    path("data.json", views.download, name="download"),
    path("delete/", views.delete, name="delete"),
    path("deletions/<int:user_id>/", views.approve_deletion, name="approve_deletion"),
]
