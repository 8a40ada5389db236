import pytest
from bs4 import BeautifulSoup
from django.test import Client

from accounts.models import User
from tests.factories import PASSWORD, client_of

CHOOSE = "/accounts/language/"


def browser(language):
    return Client(headers={"Accept-Language": language})


def language_of(response):
    root = BeautifulSoup(response.content, "html.parser").html
    return root["lang"], root["dir"]


@pytest.mark.parametrize(
    ("asked", "language", "direction", "heading"),
    [
        ("de-AT,en;q=0.5", "de", "ltr", "Anmelden"),
        ("fr, es-MX;q=0.8", "es", "ltr", "Iniciar sesión"),
        ("zh-CN", "zh-hans", "ltr", "登录"),
        ("ar-EG", "ar", "rtl", "تسجيل الدخول"),
        ("fr", "en", "ltr", "Sign in"),
        (";;q=x", "en", "ltr", "Sign in"),
    ],
)
def test_the_language_follows_the_browser(db, asked, language, direction, heading):
    response = browser(asked).get("/accounts/login/")

    assert language_of(response) == (language, direction)
    assert f"<h1>{heading}</h1>" in response.text
    assert "Accept-Language" in response["Vary"]


def test_a_visitors_choice_beats_the_browser_until_they_take_it_back(db):
    client = browser("de")

    response = client.post(f"{CHOOSE}?next=/search/", {"language": "ar"}, follow=True)
    assert response.redirect_chain == [("/search/", 302)]
    assert language_of(response) == ("ar", "rtl")
    assert 'value="ar" checked' in client.get(CHOOSE).text

    assert language_of(client.post(CHOOSE, {"language": ""}, follow=True)) == ("de", "ltr")


def test_a_learners_choice_follows_them_to_another_browser(learner):
    client_of(learner).post(CHOOSE, {"language": "es"})
    other = browser("de")
    other.force_login(learner)

    assert language_of(other.get("/me/")) == ("es", "ltr")
    assert language_of(other.get("/nothing/")) == ("es", "ltr")


@pytest.mark.parametrize("chosen", ["es", ""])
def test_a_new_account_keeps_a_choice_but_not_the_browsers_language(db, chosen):
    client = browser("de")
    client.post(CHOOSE, {"language": chosen})

    client.post("/accounts/signup/", {"email": "new@example.com", "password1": PASSWORD})

    assert User.objects.get().language == chosen


def test_a_language_that_is_not_offered_is_refused(learner):
    response = client_of(learner).post(CHOOSE, {"language": "fr"})

    assert "fr is not one of the available choices" in response.text
    assert User.objects.get().language == ""


@pytest.mark.parametrize("back", ["https://example.org/", "//example.org/", "account_login"])
def test_choosing_leads_only_to_a_page_of_this_site(client, db, back):
    assert client.post(f"{CHOOSE}?next={back}", {"language": "de"})["Location"] == "/"


def test_the_chooser_says_who_translated(client, db):
    assert "model-translated" in client.get(CHOOSE).text


@pytest.mark.parametrize("address", ["/author/", "/teach/demo/", "/playground/", "/admin/"])
def test_staff_pages_and_the_playground_stay_english(course, administrator, address):
    client = client_of(administrator)
    client.post(CHOOSE, {"language": "ar"})

    assert language_of(client.get(address)) == ("en", "ltr")
