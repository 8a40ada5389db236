from django.urls import path

from lti.views import connecting, launching, linking, registering, status

app_name = "lti"

urlpatterns = [
    path("register/", registering.register, name="register"),
    path("jwks/", registering.jwks, name="jwks"),
    path("login/", launching.login, name="login"),
    path("launch/", launching.launch, name="launch"),
    path("pick/<slug:token>/", linking.pick, name="pick"),
    path("class/<slug:token>/", linking.choose_class, name="choose_class"),
    path("connect/", connecting.connect, name="connect"),
    path("courses/<str:course>/", status.status, name="status"),
    path("courses/<str:course>/offers/", status.offers, name="offers"),
    path("courses/<str:course>/<int:class_id>/", status.class_status, name="class_status"),
]
