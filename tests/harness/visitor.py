"""A person at a running site, without a browser."""

import httpx2
from bs4 import BeautifulSoup


def read_form(html, button):
    """Return the action and the fields that pressing `button` would send."""
    page = BeautifulSoup(html, "html.parser")
    pressed = next(b for b in page.find_all("button") if b.get_text().strip() == button)
    form = page.find(id=pressed["form"]) if pressed.get("form") else pressed.find_parent("form")
    return pressed.get("formaction") or form.get("action") or "", _fields(page, form, pressed)


def read_fields(html, selector):
    """Return the fields that a form would send, but for its button."""
    page = BeautifulSoup(html, "html.parser")
    return _fields(page, page.select_one(selector))


def _fields(page, form, *pressed):
    controls = form.select("input:not([type=submit]), textarea, select")
    if form.get("id"):
        controls += page.select(f':is(input, textarea, select)[form="{form["id"]}"]')
    fields = {}
    for control in [*controls, *pressed]:
        unticked = control.get("type") in ("checkbox", "radio") and not control.has_attr("checked")
        if not control.get("name") or unticked or control.has_attr("disabled"):
            continue
        if control.name == "select":
            option = control.select_one("option[selected]") or control.option
            value = option.get("value", option.get_text())
        elif control.name == "textarea":
            value = control.get_text().removeprefix("\n")
        else:
            value = control.get("value", "on" if control.has_attr("checked") else "")
        fields.setdefault(control["name"], []).append(value)
    return fields


def choices(html, start):
    """Return the fields that tick every choice whose label begins with `start`."""
    labels = BeautifulSoup(html, "html.parser").select(".choice label")
    chosen = [label.input for label in labels if label.get_text().strip().startswith(start)]
    return {box["name"]: box["value"] for box in chosen}


class Visitor(httpx2.Client):
    def __init__(self, url, verify=False, **options):
        super().__init__(
            base_url=url,
            follow_redirects=True,
            timeout=60,
            verify=verify,
            trust_env=False,
            **options,
        )

    def press(self, page, button, **typed):
        """Fill in the form that holds `button` and send it. `page` is a path or a response."""
        page = self.get(page) if isinstance(page, str) else page
        action, fields = read_form(page.text, button)
        headers = {"Referer": str(page.url)}
        return self.post(page.url.join(action), data=fields | typed, headers=headers)

    def sign_up(self, email, password):
        return self.press("/accounts/signup/", "Sign up", email=email, password1=password)

    def sign_in(self, email, password):
        return self.press("/accounts/login/", "Sign in", login=email, password=password)

    @property
    def is_signed_in(self):
        return self.get("/accounts/password/change/").url.path != "/accounts/login/"
