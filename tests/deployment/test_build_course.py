"""`mcp-build` as a reader meets it: every listing and command, in both languages."""

import asyncio
import re
import sys
from contextlib import nullcontext
from zipfile import ZipFile

import pytest

from conformance import node
from playground.exercises.blocks import read_block
from tests.content import probes
from tests.content.course import BUILD_FOLDER, BUILD_LESSONS, BUILD_PATHS
from tests.content.listings import LANGUAGES, Reader, fences, files_in
from tests.exercises.pages import button
from tests.harness.nginx import running_nginx
from tests.harness.site import free_port, is_listening

SERVERS = {"server.py", "server.ts", "serve.py", "serve.ts"}
WITH_SERVER = [
    name
    for name in BUILD_LESSONS
    if any(SERVERS & files_in(name, language).keys() for language in LANGUAGES)
]
# These have a test each, below. Every other program is followed by what it prints.
WITH_COMMANDS = ["first-tool", "testing", "packaging", "conformance"]
WITH_PROGRAM = [
    name
    for name in BUILD_LESSONS
    if name not in WITH_COMMANDS
    if any(file.endswith(".py") for file in files_in(name, "Python").keys() - SERVERS)
]
# A scenario can succeed by checking nothing.
CHECKS_PASSED = [4, 2, 2, 8, 4, 14, 2, 32, 6]


@pytest.fixture(scope="module", autouse=True)
def _node():
    node.install()


@pytest.fixture(scope="module", params=LANGUAGES)
def reader(request, tmp_path_factory):
    started = Reader(tmp_path_factory.mktemp("helpdesk"), request.param)
    started.run(fences("first-tool", request.param, "sh")[0])
    started.save("skills/hand-over/SKILL.md", *fences("a-skill", request.param, "markdown"))
    return started


@pytest.mark.parametrize(("language", "info"), [("Python", "python"), ("TypeScript", "typescript")])
def test_no_listing_or_command_is_left_out(language, info):
    assert [name for name in BUILD_LESSONS if fences(name, language, "sh")] == WITH_COMMANDS
    for name in BUILD_LESSONS:
        listings = fences(name, language, info)
        assert set(listings) <= set(files_in(name, language).values()), name
        assert not listings or name in WITH_SERVER + WITH_PROGRAM + WITH_COMMANDS


@pytest.mark.parametrize("lesson", WITH_SERVER)
def test_server_does_what_its_lesson_says(reader, lesson):
    reader.turn_to(lesson)
    probe = getattr(probes, lesson.replace("-", "_"))

    with reader.serving():
        asyncio.run(probe(reader.url))


@pytest.mark.parametrize("lesson", WITH_PROGRAM)
def test_program_prints_what_its_lesson_says(reader, lesson):
    reader.turn_to(lesson)
    [(name, code)] = [
        each for each in files_in(lesson, reader.language).items() if each[0] not in SERVERS
    ]
    command = f"python {name}" if reader.language == "Python" else f"node {name}"

    with reader.serving() if "8000" in code else nullcontext():
        assert [reader.run(command)] == fences(lesson, reader.language, "text")


def test_the_lessons_tests_pass(reader):
    reader.turn_to("testing")

    output = reader.run(*fences("testing", reader.language, "sh"))

    assert re.search(r"2 passed|pass 2", output)


def test_the_package_is_built_and_started_from_a_hosts_settings(reader):
    reader.turn_to("packaging")
    build, inspect = fences("packaging", reader.language, "sh")
    [settings] = fences("packaging", reader.language, "json")
    (reader.folder / "mcp.json").write_text(settings.replace("/path/to/folder", str(reader.folder)))

    reader.run(build)

    assert '"text": "Ada"' in reader.run(inspect)


def test_the_server_answers_through_the_lessons_nginx(reader, tmp_path):
    reader.turn_to("behind-a-proxy")
    port = free_port()
    [config] = fences("behind-a-proxy", reader.language, "nginx")
    config = config.replace("8000", str(reader.port)).replace("/etc/ssl/helpdesk", str(tmp_path))
    config = config.replace("listen 443", f"listen 127.0.0.1:{port}")
    call = {"name": "get_title", "arguments": {"ticket_id": 1}}
    headers = {"Host": "helpdesk.example.com"}

    with reader.serving(), running_nginx(tmp_path, port, config) as trust:
        url = f"https://127.0.0.1:{port}/mcp"
        response = asyncio.run(probes.post(url, "tools/call", call, headers, verify=trust))

    assert response.json()["result"]["content"][0]["text"] == "Printer jams"


def exercise_servers():
    for name, lesson in BUILD_LESSONS.items():
        folder = BUILD_PATHS[name].parent
        for exercise in lesson.activities:
            block = read_block(exercise.source, lambda path, at=folder: (at / path).read_bytes())
            if block.id != "entry-point":  # which serves over stdio
                yield from (pytest.param(block, file, id=block.id) for file in block.servers)


@pytest.mark.parametrize(("block", "server"), list(exercise_servers()))
def test_an_exercises_server_serves_as_it_is_downloaded(block, server, tmp_path):
    reader = Reader(tmp_path, "Python")
    for name, text in (block.files | {block.file: block.starter, "vary.py": block.vary}).items():
        reader.save(name, text.replace("port=8001", "port=8000"))

    with reader.serving(f"{sys.executable} {server}"):
        assert is_listening(reader.port)


def test_the_downloaded_project_passes_the_conformance_scenarios(site, page, tmp_path):
    page.goto("/courses/mcp-build/final-project/")
    page.get_by_label("Your code").fill((BUILD_FOLDER / "code/project_solution.py").read_text())
    with page.expect_download() as download:
        button(page, "Download").click()
    reader = Reader(tmp_path, "Python")
    with ZipFile(download.value.path()) as archive:
        for name in archive.namelist():
            reader.save(name, archive.read(name).decode())
    start, scenarios = fences("conformance", "Python", "sh")

    with reader.serving(start):
        output = reader.run(scenarios)

    results = re.findall(r"Passed: .*", output)
    assert results == [f"Passed: {n}/{n}, 0 failed, 0 warnings" for n in CHECKS_PASSED]
