"""Two sites, one sandbox and one PostgreSQL, behind the nginx of the operator's page."""

import io
import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.factories import PASSWORD, lesson_source, quiz
from tests.harness.nginx import running_nginx
from tests.harness.postgres import Postgres
from tests.harness.site import ROOT, Site, free_port, is_listening, wait_until
from tests.harness.visitor import Visitor, choices, read_form


def nginx(folder, port, sites):
    """Run the documented configuration. nginx gives each request to the next site in turn."""
    page = (ROOT / "docs/operator.md").read_text()
    config = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    for old, new in {
        "server 127.0.0.1:8000;": "".join(f"server 127.0.0.1:{site.port};" for site in sites),
        "listen 443 ssl;": f"listen 127.0.0.1:{port} ssl; add_header Site $upstream_addr always;",
        "/etc/letsencrypt/live/learn.example.org": str(folder),
    }.items():
        config = config.replace(old, new)
    return running_nginx(folder, port, config)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    (folder / "demo").mkdir()
    (folder / "demo/notes.md").write_text(lesson_source("Notes", "First words."))
    (folder / "demo/exam.md").write_text(
        lesson_source("Exam", quiz(5), "quiz: {minutes: 9, draw: 3}")
    )
    with ExitStack() as stack:
        sandbox = Site(folder / "sandbox")
        stack.callback(sandbox.stop)
        sandbox.start("sandbox", "--port", sandbox.port, ready="Starting the sandbox")
        env = {
            "PARLEY_URL": f"https://127.0.0.1:{port}",
            "SECRET_KEY": "the same on every host",
            "DATABASE_URL": stack.enter_context(Postgres()).url,
            "PARLEY_SANDBOX_URL": sandbox.url,
        }
        sites = [stack.enter_context(Site(folder / name, **env)) for name in ("one", "two")]
        sites[0].run("import", folder / "demo", "--access", "public")
        sites[1].run("adduser", "author@example.com", "--author", "demo", input=PASSWORD)
        trust = stack.enter_context(nginx(folder, port, sites))
        wait_until(lambda: is_listening(sandbox.port))
        yield SimpleNamespace(sites=sites, visitor=lambda: Visitor(env["PARLEY_URL"], trust))


def on_both_sites(visitor, path):
    pages = [visitor.get(path), visitor.get(path)]
    assert pages[0].headers["Site"] != pages[1].headers["Site"]
    return pages


def test_a_learner_signs_in_and_sits_an_exam_across_sites(cluster):
    cluster.visitor().sign_up("learner@example.com", PASSWORD)
    learner = cluster.visitor()
    learner.sign_in("learner@example.com", PASSWORD)
    assert all(cookie.secure for cookie in learner.cookies.jar)

    paper = learner.press("/courses/demo/exam/", "Start")
    learner.press(paper, "Save answers", **choices(paper.text, "Right"))
    for page in on_both_sites(learner, "/courses/demo/exam/"):
        assert choices(page.text, "Right").items() <= {
            (name, values[0]) for name, values in read_form(page.text, "Submit")[1].items()
        }
    assert "3 of 3" in learner.press(page, "Submit").text


def test_a_task_begun_on_one_site_is_polled_to_its_end_on_both(cluster):
    learner, tasks = cluster.visitor(), "io.modelcontextprotocol/tasks"
    workbench = learner.get("/playground/")
    pages = [
        learner.press(
            workbench, "Send", request="tools/call build_report", client=tasks, server=tasks
        )
    ]

    def finished():
        pages.append(learner.press(pages[-1], "Check the task"))
        return "Check the task" not in pages[-1].text

    wait_until(finished)
    assert "completed" in pages[-1].text
    assert len({page.headers["Site"] for page in pages}) == 2


def test_an_upload_and_an_edit_show_at_once_on_both_sites(cluster):
    author, learner, image = cluster.visitor(), cluster.visitor(), io.BytesIO()
    Image.new("RGB", (40, 30)).save(image, "PNG")
    author.sign_in("author@example.com", PASSWORD)
    assert all("First words." in p.text for p in on_both_sites(learner, "/courses/demo/notes/"))

    editor = author.get("/author/demo/lessons/notes/")
    fields = read_form(editor.text, "Add file")[1] | {"source": "# Notes\n\nSecond words."}
    files = {"image": ("dot.png", image.getvalue())}
    editor = author.post(editor.url, data=fields, files=files, headers={"Referer": str(editor.url)})
    author.press(editor, "Publish")

    for page in on_both_sites(learner, "/courses/demo/notes/"):
        assert "Second words." in page.text
    for file in on_both_sites(learner, re.search(r'<img[^>]* src="([^"]+)"', page.text)[1]):
        assert file.content == image.getvalue()


def test_wrong_passwords_are_counted_across_sites_under_the_true_address(cluster):
    guesser = cluster.visitor()
    guesser.headers["X-Forwarded-For"] = "203.0.113.9"
    form = guesser.get("/accounts/login/")
    for _ in range(11):
        page = guesser.press(form, "Sign in", login="nobody@example.com", password="a guess")
    assert "Wait 5 minutes" in page.text
    assert [site.output.count("Wrong password from 127.0.0.1") for site in cluster.sites] == [5, 5]
