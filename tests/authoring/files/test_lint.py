import json
import sys

import pytest
from django.conf import settings

from authoring.linting import lint_lesson, lint_tree
from authoring.publishing import read_source
from courses.links import CourseFiles
from formats.folders.tree import tree_of
from tests.authoring.files.folders import COURSE, as_bytes, parley, png, write
from tests.factories import make_lesson

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def lint(files):
    return [str(finding) for finding in lint_tree(tree_of("demo", as_bytes(files)))]


def questions(*choices, count=1):
    return "".join(
        f"<quiz>\nWhy {n}?\n" + "\n".join(choices) + "\n</quiz>\n\n" for n in range(count)
    )


def test_errors_fail_the_command_and_warnings_only_when_strict(tmp_path):
    write(tmp_path, COURSE | {"a.md": "[Gone](gone.md)"})
    assert parley("lint", tmp_path)[0]
    assert not parley("lint", tmp_path, "--strict")[0]

    write(tmp_path, {"b.md": "---\ndraft: true\n---\n" + questions("- [ ] A", "- [ ] B")})
    ok, output = parley("lint", tmp_path)

    assert not ok
    assert f"{tmp_path}/b.md:4: " in output
    assert output.endswith("1 error, 1 warning.")


def test_one_file_may_link_to_the_files_around_it(tmp_path):
    write(tmp_path, {"x/a.md": "[B](b.md) [C](../c.md)\n\n[D](d.md)", "x/b.md": "", "c.md": ""})
    assert parley("lint", tmp_path / "x/a.md")[1].splitlines() == [
        f"{tmp_path}/x/a.md:3: warning: The link to d.md leads nowhere.",
        "0 errors, 1 warning.",
    ]


def test_the_bundled_course_is_clean():
    assert parley("lint", settings.CONTENT_DIR / "mcp") == (True, "0 errors, 0 warnings.\n")


def test_dead_links_anchors_and_images_are_named():
    good = "[a](b.md#größe) [b](b.html) [c](#here) [d](https://x.example) [e](.) ![f](a%20b.png)"
    bad = [
        "[a](c.md)",
        "[b](b.md#nope)",
        "[c](#nope)",
        "![d](c.png)",
        "![](<a b.png>)",
        "[e](../x)",
    ]
    files = {"a.md": "\n\n".join(["## Here", good, *bad]), "b.md": "## Größe", "a b.png": png()}

    assert lint(files) == [
        "a.md:5: warning: The link to c.md leads nowhere.",
        "a.md:7: warning: The link to b.md#nope names a heading that is not there.",
        "a.md:9: warning: The link to #nope names a heading that is not there.",
        "a.md:11: warning: The image c.png is not in the course.",
        "a.md:13: warning: The image a b.png has no alternative text. Say what it shows.",
        "a.md:15: warning: The link to ../x leads outside the course.",
    ]


def test_choices_that_cannot_be_told_apart_are_an_error():
    [finding] = lint({"a.md": questions("- [x] *A* b", "- [ ] _A_  b", "- [ ] C")})
    assert finding.startswith("a.md:4: This choice cannot be told")
    assert lint({"a.md": questions("- [x] `a`", "- [ ] `A`")}) == []


def test_a_question_that_a_bank_cannot_give_is_named_in_the_bank():
    bank = [{"question": "Why?", "options": ["A", "B"], "correct": key} for key in (0, 7)]
    [finding] = lint({"a/README.md": "# A\n\nText", "a/quiz.json": json.dumps(bank)})
    assert finding.startswith("a/quiz.json:1: warning: Question 2 was skipped.")


def test_a_quiz_that_gives_itself_away_is_reported_across_lessons():
    long = questions("- [ ] No", "- [x] The long one", "- [ ] Nay", count=2)
    fair = questions("- [ ] No", "- [ ] The long one", "- [x] Nay", count=4)

    [finding] = lint({f"{n}.md": long for n in range(4)})

    assert "longest in 8 of 8 questions (100%), where chance gives 33%" in finding
    assert lint({f"{n}.md": long + fair.replace("Why", "How") for n in range(4)}) == []


def test_a_right_choice_that_always_comes_first_matters_only_without_shuffling():
    text = questions("- [x] A", "- [ ] B", "- [ ] C", count=6)
    assert lint({"a.md": text}) == []
    assert "the first in 6 of 6" in lint({"a.md": f"---\nquiz: {{shuffle: false}}\n---\n{text}"})[0]


def block(message, info="json"):
    return {"a.md": f"```{info}\n{json.dumps({'jsonrpc': '2.0'} | message)}\n```"}


@pytest.mark.parametrize(
    "message",
    [
        {"id": 1, "method": "tools/call", "params": {"name": "add", "_meta": META}},
        {"id": 1, "method": "com.example/own", "params": {}},
        {"id": 1, "method": "tools/list"},
        {"method": "notifications/initialized"},
        {"id": 1, "result": {"resultType": "complete", "content": [{"type": "text", "text": "5"}]}},
        {"id": 1, "result": {"resultType": "task", "taskId": "a"}},
        {"id": None, "error": {"code": -32700, "message": "Parse error"}},
    ],
)
def test_a_valid_message_passes(message):
    assert lint(block(message)) == []


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"id": 1, "method": "tools/call", "params": {"_meta": META}}, "`params.name`"),
        ({"id": 1, "method": "tools/call", "params": {"name": "2026-07-28"}}, "`params._meta`"),
        ({"id": 1, "method": "tool/call"}, "there is `tools/call`"),
        ({"method": "tools/list"}, "needs an `id`"),
        ({"jsonrpc": "1.0", "id": 1, "result": {}}, "`jsonrpc`"),
        ({"id": 1, "result": {"resultType": "complete", "content": "5"}}, "content`"),
        ({"id": 1, "error": {"message": "No"}}, "`error.code`"),
    ],
)
def test_a_wrong_message_is_named_unless_it_is_wrong_on_purpose(message, cause):
    [finding] = lint(block(message))
    assert finding.startswith("a.md:1: ")
    assert cause in finding
    assert lint(block(message, "json invalid")) == []


def test_a_message_that_is_not_json_is_named_but_an_excerpt_is_not():
    text = '```json\n{"jsonrpc": "2.0",\n %s}\n```'
    # Python 3.13 points at the trailing comma, and earlier versions at what follows it.
    line = 2 if sys.version_info >= (3, 13) else 3
    assert lint({"a.md": text % ""})[0].startswith(f"a.md:{line}: ")
    assert lint({"a.md": text % "..."}) == []


def test_one_lesson_is_checked_against_the_course_on_the_site(course):
    make_lesson(course, "Tools")
    files = CourseFiles(course)
    document = read_source("[A](tools.md#any)\n\n[B](gone.md)", "new.md", files)
    assert [problem.line for problem in lint_lesson(document, files)] == [3]


def test_a_link_to_an_unpublished_lesson_gets_a_warning(tmp_path):
    files = {"a.md": "# A\n\nSee [B](b.md).\n", "b.md": "---\ndraft: true\n---\n# B\n"}
    ok, output = parley("lint", write(tmp_path, files))
    assert ok
    assert "a.md:3:" in output
