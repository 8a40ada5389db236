"""The code that "Show the code" gives. `make conformance` runs its TypeScript."""

import ast
import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from playground.listings import handlers, programs
from playground.templatetags.playground import py
from sandbox.app import create_app
from sandbox.servers import EXTENSIONS, build_server
from tests.playground.listings import CASES, check_listings, relayed  # noqa: F401
from tests.playground.test_views import JSON
from tests.playground.web import send_scenario, soup
from tests.sandbox.wire import compose

pytestmark = pytest.mark.usefixtures("sandbox", "db")


def in_thread(function, *arguments):
    # The browser's driver may keep an event loop in this one.
    with ThreadPoolExecutor() as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.parametrize(("source", "uses_sdk"), [case[:2] for case in CASES])
def test_python_sends_the_same_request(source, uses_sdk, client, live_server, relayed, capsys):  # noqa: F811
    def execute(code):
        in_thread(exec, code, {})
        return capsys.readouterr().out

    assert check_listings(source, "Python", execute, client, live_server.url, relayed) == uses_sdk


@given(JSON)
def test_literal_reads_back_as_its_value(value):
    assert ast.literal_eval(py(value)) == value


@settings(suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(
        [(m, key) for m, keys in programs.PARAMS.items() for key in ["_meta", *sorted(keys)]]
    ),
    JSON,
)
def test_any_link_gets_code_that_parses(client, place, value):
    method, key = place
    body = compose(method)[1]
    body["params"][key] = value

    page = soup(
        client.get("/playground/code/", {"setup": json.dumps({"body": body}), "understood": 1})
    )

    assert ast.parse(page.select_one(".pg-code pre").text).body


@pytest.mark.parametrize("target", ["@other.example/mcp", "/accounts/logout/"])
def test_link_cannot_aim_the_code_away_from_the_sandbox(client, target):
    raw = {"method": "POST", "target": target, "headers": "", "body": ""}

    response = client.get("/playground/code/", {"setup": json.dumps({"raw": raw})})

    assert response.status_code == 400
    assert not soup(response).select(".pg-code")


def test_each_request_of_a_run_leads_to_its_handler(client):
    links = soup(send_scenario(client, "client-credentials")).select("[data-pg=code]")

    shown = [soup(client.get(link["href"])).select(".pg-code details")[-1].text for link in links]

    wanted = ["authorize", "metadata", "metadata", "grant", "build_server", "whoami"]
    assert [f"def {name}(" in text for name, text in zip(wanted, shown, strict=True)] == [True] * 6


def test_handlers_are_the_functions_that_the_sandbox_serves():
    server = build_server(frozenset(EXTENSIONS))
    routes = {route.path: route.endpoint for route in create_app().routes}

    for listing, table in [
        (server.list_tools, handlers.TOOLS),
        (server.list_prompts, handlers.PROMPTS),
    ]:
        served = in_thread(anyio.run, listing)
        assert {each.name for each in served} == table.keys()
        for each in served:
            assert each.description in handlers.source_of(table[each.name]).text
    assert routes.keys() - handlers.PATHS.keys() == {"/mcp", "/mcp/", "/mcp/protected", "/healthz"}
    for path, handler in handlers.PATHS.items():
        assert inspect.getsource(routes[path]).strip() in handlers.source_of(handler).text


def test_every_name_that_a_handler_lists_is_in_its_file():
    tables = [handlers.TOOLS, handlers.RESOURCES, handlers.METHODS, handlers.PATHS, handlers.GRANTS]

    for handler in [handlers.FRONT_DOOR, *(entry for table in tables for entry in table.values())]:
        path, *names = handler.split()
        assert all(handlers.source_of(f"{path} {name}").text for name in names), handler
