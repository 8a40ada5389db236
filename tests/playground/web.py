"""Using a playground through Django's test client, as a browser would."""

import json

from bs4 import BeautifulSoup

HTMX = {"HX-Request": "true"}


def soup(response):
    return BeautifulSoup(response.content.decode(), "html.parser")


def fields_of(form, page=None):
    """Return what a browser would submit for a form, with the inputs that join it by id."""
    joined = page.select(f"[form={form['id']}]") if page else []
    data = {}
    for field in [*form.select("input, select, textarea"), *joined]:
        if field.name == "select":
            option = field.select_one("[selected]") or field.option
            value = option.get("value", option.text)
        elif field.name == "textarea":
            value = field.text.removeprefix("\n")
        elif field.get("type") == "checkbox":
            value = field.get("value", "on") if field.has_attr("checked") else None
        else:
            value = field.get("value", "")
        if value is not None:
            data.setdefault(field["name"], []).append(value)
    return data


def form_at(client, address):
    page = soup(client.get(address))
    return fields_of(page.select_one(".pg-form"), page)


def send(client, form, /, headers=HTMX, **changes):
    return client.post("/playground/send/", form | changes, headers=headers)


def send_scenario(client, name, headers=HTMX, **changes):
    return send(client, form_at(client, f"/playground/?scenario={name}"), headers, **changes)


def resume(client, page, **changes):
    """Submit a waiting run's form as the script does, and return the updates."""
    form = fields_of(page.select_one("form[data-next]"))
    response = client.post("/playground/resume/", form | changes, headers=HTMX)
    return [json.loads(line) for line in response.streaming_content]


def verdict(page):
    return page.select_one(".pg-verdict")["data-verdict"]
