from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Parley administration"
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", include("learning.urls")),
    path("me/", include("parley.own_data.urls")),
    path("", include("playground.relay")),
    path("playground/", include("playground.urls")),
    path("playground/", include("playground.exercises.urls")),
    path("author/", include("authoring.urls")),
    path("teach/", include("teaching.urls")),
    path("lti/", include("lti.urls")),
    path("jobs/", include("jobs.urls")),
    path("accounts/", include("accounts.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "parley.errors.bad_request"
handler500 = "parley.errors.server_error"
