"""Moodle XML, as its question bank exports it."""

import mimetypes
from functools import partial
from urllib.parse import quote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from formats.banks import bank
from formats.banks.text import from_html, from_markdown, from_plain
from markup.document import Choice, Question
from markup.limits import Refusal
from markup.quiz import QuestionError

CONVERTERS = {"plain_text": from_plain, "markdown": from_markdown}
TRUTH = {"true": True, "1": True, "false": False, "0": False}


def read(text: str) -> bank.Contents:
    root = _parse(text)
    if root.tag != "quiz":
        raise Refusal(1, f"Moodle XML starts with <quiz>, not <{root.tag[:40]}>.")
    category = root.findtext("question/category/text", "").rpartition("/")[2]
    questions = [q for q in root.findall("question") if q.get("type") != "category"]
    return bank.Contents(
        category, [(int(q.attrib["line"]), partial(_question, q)) for q in questions]
    )


def _parse(text: str) -> Element:
    """Elements know their line. Entities are refused, as they can expand without bound."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    skipped = text[: len(text) - len(text.lstrip())].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag, {**attributes, "line": str(parser.CurrentLineNumber + skipped)})

    def refuse(*declaration: object) -> None:
        raise Refusal(parser.CurrentLineNumber + skipped, "Moodle XML declares no entities.")

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        message = f"This is not valid XML: {expat.ErrorString(error.code)}."
        raise Refusal(error.lineno + skipped, message) from None
    return builder.close()


def _question(element: Element) -> Question:
    kind = element.get("type", "").lower()
    if kind not in ("multichoice", "truefalse", "shortanswer"):
        raise bank.unsupported(kind) if kind else QuestionError("It has no type.")
    prompt = _text(element.find("questiontext"))
    explanation = _text(element.find("generalfeedback"))
    answers = element.findall("answer")
    credits = [_credit(answer) for answer in answers]
    notes = [_text(answer.find("feedback")) for answer in answers]
    words = [answer.findtext("text", "").strip() for answer in answers]

    if kind == "shortanswer":
        if _flag(element, "usecase"):
            raise QuestionError("Its answer depends on letter case, which a blank ignores.")
        full = [index for index, credit in enumerate(credits) if credit > 99.9]
        explanation = bank.paragraphs(*(notes[index] for index in full), explanation)
        return bank.moodle_blank(prompt, [words[index] for index in full], explanation)
    if kind == "truefalse":
        rights = bank.right_by_credit(credits, single=True)
        texts = [from_plain(word.capitalize(), inline=True) for word in words]
    else:
        rights = bank.right_by_credit(credits, _flag(element, "single"))
        texts = [_text(answer, inline=True) for answer in answers]
    return bank.choice_question(prompt, map(Choice, texts, rights, notes), explanation)


def _flag(element: Element, name: str) -> bool | None:
    return TRUTH.get(element.findtext(name, "").strip().lower())


def _credit(answer: Element) -> float:
    try:
        return float(answer.get("fraction", "0").replace(",", "."))
    except ValueError:
        raise QuestionError("The fraction of one of its answers is not a number.") from None


def _text(element: Element | None, inline: bool = False) -> str:
    """An image that the file carries comes along inside the text."""
    text = None if element is None else element.find("text")
    if element is None or text is None:
        return ""
    if len(text):
        raise QuestionError("It has HTML tags outside CDATA, which Moodle XML does not allow.")
    content = text.text or ""
    for file in element.findall("file"):
        name, data = file.get("name", ""), "".join((file.text or "").split())
        address = f"data:{mimetypes.guess_type(name)[0]};base64,{data}"
        content = content.replace(f"@@PLUGINFILE@@/{quote(name)}", address, 1)
    return CONVERTERS.get(element.get("format", ""), from_html)(content, inline)
