"""Clients that are slow, or that stop, at a real site."""

import os
import socket
from contextlib import ExitStack
from datetime import UTC, datetime
from hashlib import sha256
from http.client import HTTPResponse, IncompleteRead

import pytest

from tests.harness.site import wait_until
from tests.harness.visitor import Visitor

HANDOUT = os.urandom(1000) * 20_000
MORE_THAN_THREADS = 160


@pytest.fixture(scope="module")
def site(prepared_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    (folder / "big").mkdir()
    (folder / "big/one.md").write_text("# One\n\n[The film](film.mp4)\n")
    (folder / "big/film.mp4").write_bytes(HANDOUT)
    site = prepared_site.copy(folder / "data", DJANGO_SETTINGS_MODULE="tests.parley.probes")
    site.run("import", folder / "big", "--access", "public")
    with site:
        yield site


def begin(site, head, body=b""):
    client = socket.create_connection(("127.0.0.1", site.port), timeout=30)
    client.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode() + body)
    return client


def reply_to(client):
    reply = HTTPResponse(client)
    reply.begin()
    return reply


def test_pages_answer_while_many_bodies_stall(site):
    with ExitStack() as stack:
        head = "POST /echo/ HTTP/1.1\r\nContent-Length: 4"
        stalled = [stack.enter_context(begin(site, head, b"ab")) for _ in range(MORE_THAN_THREADS)]
        assert Visitor(site.url).get("/courses/mcp/").status_code == 200
        for client in stalled:
            client.sendall(b"cd")
        assert {reply_to(client).read() for client in stalled} == {b"abcd"}


def test_a_body_that_stops_is_refused_and_one_that_is_cut_short_is_not_used(site):
    head = "POST /echo/?never HTTP/1.1\r\nContent-Length: 4\r\nAccept-Language: de"
    begin(site, head, b"ab").close()
    with begin(site, head, b"ab") as client:
        reply = reply_to(client)
        assert (reply.status, b"nichts gespeichert" in reply.read()) == (408, True)
    assert "echoed never" not in site.output


def test_a_request_arrives_with_its_last_byte(site):
    with begin(site, "POST /echo/ HTTP/1.1\r\nContent-Length: 4", b"ab") as client:
        Visitor(site.url).get("/")
        before_the_end = datetime.now(UTC)
        client.sendall(b"cd")
        assert datetime.fromisoformat(reply_to(client).headers["Arrived"]) > before_the_end


def test_a_chunked_body_is_read_and_one_past_the_limit_is_not(site):
    parts = [b"a" * 100_000, b"b"]
    assert Visitor(site.url).post("/echo/", content=iter(parts)).content == b"".join(parts)
    with begin(site, f"POST /echo/ HTTP/1.1\r\nContent-Length: {2**30}") as client:
        assert reply_to(client).status == 413


def test_a_header_cannot_pose_as_another(site):
    headers = [("X-Probe", "real"), ("X_Probe", "forged"), ("X-Probe", "too")]
    assert Visitor(site.url).post("/echo/", headers=headers).headers["Probe"] == "real,too"


def test_pages_answer_while_many_downloads_stall(site):
    with ExitStack() as stack:
        head = "GET /courses/big/-/files/film.mp4 HTTP/1.1\r\nAccept-Encoding: gzip"
        slow = [stack.enter_context(begin(site, head)) for _ in range(MORE_THAN_THREADS)]
        replies = [reply_to(client) for client in slow]
        assert Visitor(site.url).get("/courses/mcp/").status_code == 200
        assert sha256(replies[-1].read()).digest() == sha256(HANDOUT).digest()


def test_a_stream_ends_when_its_reader_stops_or_goes(site):
    with begin(site, "GET /endless/?stopped HTTP/1.1"):
        wait_until(lambda: "closed stopped" in site.output)
    with begin(site, "GET /endless/?gone HTTP/1.1") as client:
        reply_to(client).close()
    wait_until(lambda: "closed gone" in site.output)


def test_a_stream_that_breaks_does_not_look_whole(site):
    with begin(site, "GET /broken/ HTTP/1.1") as client, pytest.raises(IncompleteRead):
        reply_to(client).read()


def test_a_second_site_on_the_same_data_is_refused_and_does_no_harm(site):
    done = site.run("serve", "--port", 0, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "already running" in done.stderr
    assert Visitor(site.url).get("/healthz").json()["sandbox"] == "ok"
