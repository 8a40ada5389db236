"""The TOML files of mdbook-quiz."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from formats.banks.questions import blank_question, choice_question, paragraphs, unsupported
from formats.to_markdown import escape_text
from formats.tools.page import Page
from formats.tools.text import Text
from markup.document import Accepted, Choice, Question
from markup.quiz import QuestionError
from markup.source import normalise

NO_OUTPUT, NO_BUILD = "nothing", "does not compile"
TRACING = f"What does this program print? Write it on one line, or “{NO_OUTPUT}”, or “{NO_BUILD}”."


def convert_quiz(page: Page, name: str, prose: Callable[[Text], Text]) -> Text | str:
    if not (file := page.read(name)):
        return ""
    page.project.keys.add(file.places[0].path)
    try:
        quiz = tomllib.loads(file.string)
        entries = list(quiz.get("questions", []))
    except (tomllib.TOMLDecodeError, RecursionError, TypeError) as error:
        return page.warn(f"The questions of {name} are left out. It is not valid: {error}.")
    if not entries:
        return page.warn(f"{name} has no [[questions]].")

    def markdown(value: str) -> str:
        return prose(page.join(_tidy(value))).string.strip()

    starts = [x.start() for x in re.finditer(r"(?m)^[ \t]*\[\[questions\]\]", file.string)]
    blocks = []
    for index, entry in enumerate(entries):
        page.at = file.places[file.row(starts[index]) if index < len(starts) else 0]
        blocks.append(page.question(partial(_question, page, entry, quiz, markdown)))
    return page.join(*blocks)


def _question(page: Page, entry: Any, quiz: Any, markdown: Callable[[str], str]) -> Question:
    try:
        prompt, answer = entry["prompt"], entry["answer"]
        shared = quiz["multipart"][entry["multipart"]] if "multipart" in entry else ""
        text = paragraphs(markdown(shared), markdown(prompt.get("prompt", "")))
        explanation = markdown(entry.get("context", ""))
        if entry["type"] == "MultipleChoice":
            right = answer["answer"] if isinstance(answer["answer"], list) else [answer["answer"]]
            choices = [Choice(markdown(each)) for each in prompt["distractors"]]
            place = prompt.get("answerIndex", 0)
            choices[place:place] = [Choice(markdown(each), right=True) for each in right]
            if "answerIndex" not in prompt:
                choices.sort(key=lambda choice: choice.text)
            return choice_question(text, choices, explanation)
        if entry["type"] == "ShortAnswer":
            accepted = [answer["answer"], *answer.get("alternatives", [])]
            return _blank(page, text, accepted, explanation)
        if entry["type"] == "Tracing":
            program = page.code("rust", page.join(_tidy(prompt["program"])), linenums="1")
            key = (answer["stdout"].strip() or NO_OUTPUT) if answer["doesCompile"] else NO_BUILD
            return _blank(page, paragraphs(text, TRACING, program.string), [key], explanation)
        raise unsupported(str(entry["type"]))
    except (KeyError, TypeError, AttributeError):
        message = "It lacks a field that its type needs, or has one of another kind."
        raise QuestionError(message) from None


def _blank(page: Page, prompt: str, answers: list[str], explanation: str) -> Question:
    pieces = re.split(r"([^\w\[\]]*+[\[\]]++[^\w\[\]]*+)", " ".join(answers[0].split()))
    if len(answers) > 1 or len(pieces) == 1:
        question = blank_question(prompt, list(map(Accepted, dict.fromkeys(answers))), explanation)
        return replace(question, literal=True)
    page.warn("A blank cannot hold square brackets, so this answer's are shown around it.")
    line = (escape_text(x) if n % 2 else x and f" [[{x}]] " for n, x in enumerate(pieces))
    blanks = tuple((Accepted(piece),) for piece in pieces[::2] if piece)
    text = paragraphs(prompt, "".join(line).strip())
    return Question(text, blanks=blanks, explanation=explanation, kind="text", literal=True)


def _tidy(value: str) -> str:
    return re.sub(r"(?m)^[^\S\n]++$", "", normalise(value)).strip("\n")
