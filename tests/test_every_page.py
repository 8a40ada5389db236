"""Every page, dark on a phone and light on a desk. An error on the console fails these too."""

import pytest
from django.urls import get_resolver

from teaching.simulation import add_simulated_class
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.test_access_rules import address_of, routes, world  # noqa: F401

pytestmark = pytest.mark.slow

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"},
    "desk": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
}


def pages(client, world):  # noqa: F811
    """Yield each address that shows a page, with the session of the first role that gets it."""
    for _, route in routes(get_resolver().url_patterns):
        if route.startswith("/admin/"):  # Django's own pages
            continue
        address = address_of(route, world.values)
        for role in ("administrator", "class instructor", "learner", "visitor"):
            client.cookies["sessionid"] = world.sessions[role]
            response = client.get(address)
            if response.status_code == 200 and b'class="site-header"' in response.getvalue():
                yield address, world.sessions[role]
                break
    yield "/no-such-page/", ""


@pytest.mark.parametrize("screen", SCREENS)
def test_no_page_breaks_wcag_or_scrolls_sideways(live_server, client, new_page, world, screen):  # noqa: F811
    world.lesson.course.classes.filter(name="Red").update(name="Long" * 25)
    add_simulated_class(world.lesson.course, 25)
    page = new_page(base_url=live_server.url, **SCREENS[screen])
    addresses = dict(pages(client, world))
    assert len(addresses) > 35

    for address, session in addresses.items():
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(address)
        assert_accessible(page)
        assert_no_sideways_scroll(page)
