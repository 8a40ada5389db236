import pytest

from markup.document import FrontMatter, QuizRules
from markup.front import read_front_matter
from markup.lessons import parse_lesson
from tests.markup.reading import only_problem, page, quiz

FULL = """---
title: 1984
id: 007
Topic: No
draft: yes
require: [quiz, labs]
quiz: {pass_mark: 66.5%, attempts: 2, minutes: 10, shuffle: false, draw: {Basics: 2}}
layout: {anything: [at, all]}
---
"""


@pytest.mark.parametrize("source", [FULL, "\ufeff" + FULL.replace("\n", "\r\n")])
def test_values_are_read_as_they_were_typed(source):
    rules = QuizRules(66.5, 2, 10, False, {"Basics": 2})

    assert read_front_matter(source) == FrontMatter(
        "1984", "007", "No", True, ("quiz", "labs"), rules
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("- title: MCP", "not valid YAML"),
        ("title: [a]", "`title` must be text"),
        ("id: twice", "given twice"),
        ("draft: maybe", "true or false"),
        ("require: exam", "quiz, labs"),
        ("require: quiz", "needs a question"),
        ("quiz: 5", "set of settings"),
        ("quiz: {attempts: 0}", "whole number"),
        ("quiz: {pass_mark: 0.8}", "percentage"),
        ("quiz: {pass_mark: 101}", "percentage"),
        ("quiz: {attemps: 2}", "Did you mean `attempts`"),
        ("quiz: {time: 2}", "no setting `time`"),
        ("quiz: {draw: 1}", "the lesson has 0"),
        ("quiz: {draw: {Missing: 1}}", "no heading"),
        ("quiz: &loop {draw: *loop}", "`draw` must be"),
    ],
)
def test_a_fault_is_an_error_on_its_line(line, words):
    problem = only_problem(f"---\nid: x\n{line}\n---\nText")

    assert (problem.line, problem.error) == (3, True)
    assert words in problem.message


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ("title: MCP: a tour\ndraft: true", "MCP: a tour"),
        ("Title:\tA tour\nDRAFT:\ttrue", "A tour"),
        ("title:A tour\ndraft:true", "A tour"),
        ("title: [WIP] C#: a tour\ndraft: true  # why: unfinished", "[WIP] C#: a tour"),
        ('title: "Tools" in `MCP`\nsummary: Note: new\ndraft: true', '"Tools" in `MCP`'),
        ("title:\xa0`add`\nquiz:\n\tattempts: 2\ndraft: true", "`add`"),
        ("draft:true", ""),
    ],
)
@pytest.mark.parametrize("above", ["", "\n \n"])
def test_front_matter_is_read_as_people_type_it(lines, title, above):
    document = parse_lesson(f"{above}---\n{lines}\n---\nText")

    assert (document.title, document.front.draft, document.problems) == (title, True, [])


def test_settings_below_the_title_are_pointed_out():
    settings = "---\nquiz: {attempts: 1}\n---\n"
    problem = only_problem(f"# Title\n\n{settings}")

    assert (problem.line, "very top" in problem.message) == (3, True)
    assert parse_lesson(f"# Title\n\n```\n{settings}```\n").problems == []


def test_draw_counts_the_questions_under_each_heading():
    body = f"## A\n### Deeper\n{quiz('[[a]]?')}## B\n{quiz('[[b]]?')}"
    short, left_out = parse_lesson(f"---\nquiz: {{draw: {{A: 2}}}}\n---\n{body}").problems

    assert short.error
    assert "2 questions under “A”, which has 1" in short.message
    assert not left_out.error
    assert "under “B”" in left_out.message


def test_mkdocs_quiz_settings_are_accepted():
    document = parse_lesson("---\nquiz: {auto_number: true, shuffle_answers: false}\n---\n")

    assert (document.problems, document.front.quiz.shuffle) == ([], False)


def test_aliases_are_never_expanded():
    laughs = "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]\n" for n in range(80))

    assert read_front_matter(f"---\nk0: &k0 x\n{laughs}title: Safe\n---\n").title == "Safe"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("---\na: " + "[" * 4000 + "\n---\n", "nested"),
        ("---\na: " + "b" * 20_000 + "\n---\n", "longer"),
        ("---\ndraft: true\n\n# Title", "no closing"),
    ],
    ids=["deep", "long", "unclosed"],
)
def test_unreadable_front_matter_is_an_error(source, words):
    assert words in parse_lesson(source).errors[0].message


@pytest.mark.parametrize("text", ["Just words", "https://example.com"])
def test_a_lesson_may_open_with_a_rule(text):
    assert text in page(f"---\n{text}\n---\nMore").text
