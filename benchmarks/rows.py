"""What is timed against F. Each step of a row does the work once and yields its seconds."""

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from urllib.parse import urlencode

from benchmarks.stage import Stage
from tests.harness.visitor import choices, read_form

COURSE = "/courses/{course}/"
LESSON = COURSE + "{lesson}/"
EXAM = COURSE + "{exam}/"
TEACH = "/teach/{course}/"
CLASS = TEACH + "classes/{class}/"
AUTHOR = "/author/{course}/"
EDITOR = AUTHOR + "lessons/{lesson}/"


Steps = Callable[[Stage], Iterator[float]]


@dataclass
class Row:
    name: str
    work: Steps | dict[str, Steps]  # of several, the slowest counts
    aim: float | None = None  # in F, with 50 lessons and 1,000 learners
    aim_when_large: float | None = None

    @property
    def variants(self):
        return self.work if isinstance(self.work, dict) else {"": self.work}


def page(who, pattern, words="", **headers):
    def steps(stage):
        person = stage.person(who)
        while True:
            yield person.get(stage.path(pattern), **headers).saying(words).seconds

    return steps


def marking(state, words):
    def steps(stage):
        learner, path = stage.person("learner"), stage.path(LESSON + "complete/")
        other = "incomplete" if state == "complete" else "complete"
        while True:
            learner.post(path, {"state": other})
            yield learner.post(path, {"state": state}).saying(words).seconds

    return steps


def filled_in(html, start=""):
    """Return the quiz's action and its fields, with every question answered."""
    action, fields = read_form(html, "Submit")
    return action, fields | choices(html, start)


def each_in_turn(stage):
    """Yield the crowd one by one, over one connection."""
    person = stage.person(0)
    for person.session in cycle(stage.facts["crowd"]):
        yield person


def browsing(pattern):
    """Learners who have worked on the course, each at another lesson, so no page comes twice."""

    def steps(stage):
        person, chance = stage.person(0), random.Random(0)
        for person.session in cycle(stage.facts["regulars"]):
            facts = stage.facts | {"lesson": chance.choice(stage.facts["lessons"])}
            yield person.get(pattern.format(**facts)).saying("Sign out").seconds

    return steps


def whole_quiz(stage):
    for learner in each_in_turn(stage):
        opened = learner.get(stage.path(LESSON + "?again"))
        yield opened.seconds + learner.post(*filled_in(opened.text)).saying("Try again").seconds


def saving_an_answer(stage):
    learner = stage.person(-1)
    action, fields = filled_in(learner.get(stage.path(LESSON + "?again")).text)
    for position in cycle(range(2)):
        one = {name: fields[name] for name in ("ticket", f"q{position}")}
        yield learner.post(action + "save/", one).seconds


def quiz_state(stage):
    learner = stage.person(-2)
    action, fields = filled_in(learner.get(stage.path(LESSON + "?again")).text)
    learner.post(action + "save/", fields)
    query = urlencode({"ticket": fields["ticket"]}, doseq=True)
    while True:
        yield learner.get(f"{action}state/?{query}").saying("true").seconds


def start_exam(stage, learner):
    """Open the exam, press Start and load the questions. Return the last page and the time."""
    cover = learner.get(stage.path(EXAM + "?again"))
    started = learner.post(*read_form(cover.text, "Start"))
    paper = learner.get(stage.path(EXAM)).saying("Flag for review")
    return paper, cover.seconds + started.seconds + paper.seconds


def exam(timed):
    def steps(stage):
        for learner in each_in_turn(stage) if stage.facts["exam"] else []:
            paper, starting = start_exam(stage, learner)
            submitted = learner.post(*filled_in(paper.text))
            result = learner.get(stage.path(EXAM)).saying("Your attempts")
            yield starting if timed == "start" else submitted.seconds + result.seconds

    return steps


def playground_send(stage):
    learner = stage.person("learner")
    action, fields = read_form(learner.get("/playground/").text, "Send")
    while True:
        yield learner.post(action.partition("#")[0], fields).saying("tools/call").seconds


def mcp_call(stage):
    client, version = stage.person("visitor"), "2026-07-28"
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    params = {"name": "add", "arguments": {"a": 40, "b": 2}, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers |= {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": "add"}
    while True:
        yield client.send("POST", "/mcp", body.encode(), headers).saying("42").seconds


def editing(action, words=""):
    def steps(stage):
        teacher, path = stage.person("teacher"), stage.path(EDITOR)
        for edit in count():
            fields = read_form(teacher.get(path).text, "Publish")[1]
            fields |= {"action": action, "source": f"{fields['source'][0]}\nEdit {edit}.\n"}
            yield teacher.post(path, fields).saying(words).seconds

    return steps


def previewing_30_kb(stage):
    teacher, path = stage.person("teacher"), stage.path(EDITOR)
    source = read_form(teacher.get(path).text, "Publish")[1]["source"][0]
    source += "".join(f"\n## More {n}\n\n{'Some *more* words. ' * 25}\n" for n in range(60))
    for edit in count():
        fields = {"source": f"{source[:30_000]}\n\nEdit {edit}.\n"}
        yield teacher.post(path + "preview/", fields).saying(f"Edit {edit}.").seconds


def reviewing(stage):
    for learner in each_in_turn(stage):
        learner.post(*filled_in(learner.get(stage.path(LESSON + "?again")).text))
        yield learner.get("/review/").seconds


def checking_a_roster(stage):
    teacher, path = stage.person("teacher"), stage.path(CLASS + "roster/")
    roster = "".join(f"Person {n},person{n}@bench.example,{n}\n" for n in range(500))
    while True:
        yield teacher.post(path, {"text": roster}, htmx=False).saying("person499").seconds


def exporting(stage):
    teacher = stage.person("teacher")
    while True:
        yield teacher.post(stage.path(AUTHOR + "export.zip"), {}, htmx=False).seconds


def teaching(pages, query=""):
    return {name: page("teacher", TEACH + path + query) for name, path in pages.items()}


REPORTS = {
    "grid": "grid/",
    "labs": "labs/",
    "readiness": "readiness/",
    "quizzes": "questions/",
    "one quiz": "questions/{lesson}/",
    "regrade preview": "questions/{lesson}/regrade/",
}
OTHER_TEACHING = {
    "void preview": "questions/{lesson}/void/{question}/",
    "one learner": "learners/{member}/",
    "one learner's code": "learners/{member}/code/",
    "one attempt": "attempts/{attempt}/",
    "grading rules": "grades/",
    "schedule": "classes/{class}/schedule/",
    "who has sat a quiz": "classes/{class}/sitting/{lesson}/",
    "one learner's times": "learners/{member}/times/",
    "reported problems": "problems/",
    "classes": "classes/",
    "people": "people/",
}
ONE_CLASS = {"progress": "", **REPORTS, "members": "classes/{class}/"}

MAIN = [
    Row("Lesson page", page("learner", LESSON, "Mark as "), 2, 2),
    Row("Course page", page("learner", COURSE, "Continue"), 2, 2),
    Row("Mark as complete", marking("complete", "Completed."), 2, 2),
    Row("Progress report, first page", page("teacher", TEACH, "simulated"), 8, 100),
    Row("Any other instructor's page", teaching(REPORTS | OTHER_TEACHING), 25, 250),
    Row("Any page for one class of 100", teaching(ONE_CLASS, "?class={class}"), 10, 10),
    Row("Progress CSV", page("teacher", TEACH + "progress.csv", "name,email"), 25),
    Row("Open a quiz, submit it, see the result", whole_quiz, 6, 6),
    Row("Playground Send", playground_send, 4, 4),
]
OTHERS = [
    Row("Lesson page, learners with results", browsing(LESSON)),
    Row("Course page, learners with results", browsing(COURSE)),
    Row("Home, learners with results", browsing("/")),
    Row("Home", page("learner", "/")),
    Row("Home, visitor", page("visitor", "/")),
    Row("Lesson page, visitor", page("visitor", LESSON)),
    Row("Mark as not complete", marking("incomplete", "not complete")),
    Row("Save an answer", saving_an_answer),
    Row("An open quiz asks for its state", quiz_state),
    Row("Exam: open, start, see the questions", exam("start")),
    Row("Exam: submit, see the result", exam("submit")),
    Row("Search", page("learner", "/search/?q=server+request", "<mark>")),
    Row(
        "Search as you type", page("learner", "/search/?q=serv", "<mark>", **{"HX-Request": "true"})
    ),
    Row("Lesson page in Arabic", page("learner", LESSON, 'dir="rtl"', **{"Accept-Language": "ar"})),
    Row("Review", reviewing),
    Row("Own grade, learners with results", browsing(COURSE + "-/grade/")),
    Row("Own schedule, learners with results", browsing(COURSE + "-/schedule/")),
    Row("Report a problem", page("learner", LESSON + "problem/")),
    Row("Own problem reports", page("learner", "/me/reports/")),
    Row("Choose a language", page("learner", "/accounts/language/")),
    Row("Sitemap", page("visitor", "/sitemap.xml", "<loc>")),
    Row("Account", page("learner", "/me/")),
    Row("Own data", page(0, "/me/data.json")),
    Row("Sign-in page", page("visitor", "/accounts/login/")),
    Row("Health", page("visitor", "/healthz")),
    Row("Workbench", page("learner", "/playground/")),
    Row("Workbench: your server", page("learner", "/playground/server/")),
    Row("MCP call through /mcp", mcp_call),
    Row("Teach: home", page("teacher", "/teach/")),
    Row("Teach: check a roster of 500", checking_a_roster),
    Row("Teach: grades CSV", page("teacher", TEACH + "grades.csv")),
    Row("Teach: answers CSV", page("teacher", TEACH + "answers.csv")),
    Row("Author: home", page("teacher", "/author/")),
    Row("Author: outline", page("teacher", AUTHOR)),
    Row("Author: settings", page("teacher", AUTHOR + "settings/")),
    Row("Author: module details", page("teacher", AUTHOR + "modules/{module}/")),
    Row("Author: lesson details", page("teacher", EDITOR + "details/")),
    Row("Author: before deleting a course", page("teacher", AUTHOR + "delete/")),
    Row("Author: before copying a course", page("teacher", AUTHOR + "copy/")),
    Row("Author: editor", page("teacher", EDITOR)),
    Row("Author: history", page("teacher", EDITOR + "history/")),
    Row("Author: one revision", page("teacher", EDITOR + "history/{revision}/")),
    Row("Author: preview of 30 KB", previewing_30_kb),
    Row("Author: autosave", editing("autosave")),
    Row("Author: save draft", editing("save", "aved")),
    Row("Author: publish", editing("publish", "ublished")),
    Row("Author: export zip", exporting),
]
