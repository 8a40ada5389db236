from allauth.account import views as allauth
from django.conf import settings
from django.urls import path

from accounts.languages import choose_language
from accounts.rate_limits import limited
from accounts.views import needing_mail, setup

app_name = "accounts"
urlpatterns = [
    path("setup/<token>/", setup, name="setup"),
    path("language/", choose_language, name="language"),
    # These stand in front of allauth's own addresses, which keep their names.
    path("login/", limited(allauth.login)),
    path("signup/", limited(allauth.signup)),
    path("password/reset/", needing_mail(limited(allauth.password_reset), "password")),
    path("password/reset/done/", needing_mail(allauth.password_reset_done, "password")),
    path("email/", needing_mail(allauth.email, "address")),
    path("confirm-email/", needing_mail(allauth.email_verification_sent, "address")),
]
if "openid_connect" in settings.SOCIALACCOUNT_PROVIDERS:
    from accounts.openid import callback

    urlpatterns.append(path("oidc/sso/login/callback/", callback))
