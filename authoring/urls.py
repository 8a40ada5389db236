from django.urls import URLPattern, URLResolver, include, path

from authoring.views import copying, courses, details, editor, history, outline, transfer

app_name = "authoring"

# No fixed word stands where a slug may, so no course or lesson can hide a page.
lesson_pages = [
    path("", editor.edit, name="edit"),
    path("preview/", editor.preview, name="preview"),
    path("details/", details.lesson_details, name="details"),
    path("history/", history.history, name="history"),
    path("history/<int:revision_id>/", history.revision, name="revision"),
]
course_pages: list[URLPattern | URLResolver] = [
    path("", outline.outline, name="outline"),
    path("order/", outline.order, name="order"),
    path("settings/", courses.settings, name="settings"),
    path("copy/", copying.copy, name="copy"),
    path("delete/", courses.delete, name="delete"),
    path("import/", transfer.import_zip, name="import"),
    path("export.zip", transfer.export_zip, name="export"),
    path("modules/<int:module_id>/", details.module_details, name="module"),
    path("lessons/<str:lesson_slug>/", include(lesson_pages)),
]
urlpatterns = [
    path("", courses.home, name="home"),
    path("<str:course_slug>/", include(course_pages)),
]
