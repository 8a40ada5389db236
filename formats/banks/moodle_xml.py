"""Moodle XML, as its question bank exports it."""

from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from formats.banks import moodle_marking as marking
from formats.banks import questions
from formats.banks.bank import Contents, Entry
from formats.banks.moodle_export import embed_images, image_address, name_categories
from formats.banks.moodle_marking import Answer
from formats.to_markdown import escape_text, from_html, from_moodle
from markup.document import Choice, Question
from markup.quiz import QuestionError
from markup.source import Unreadable

FORMATS = {"plain_text": "plain", "moodle_auto_format": "moodle", "markdown": "markdown"}
TRUTH = {"true": True, "1": True, "false": False, "0": False}
COMBINED_FEEDBACK = {
    "correctfeedback": "If right",
    "partiallycorrectfeedback": "If partly right",
    "incorrectfeedback": "If wrong",
}
# Moodle fills these in by itself, and they say no more than the mark does.
STOCK_FEEDBACK = {f"Your answer is {how}." for how in ("correct", "partially correct", "incorrect")}


def read(text: str) -> Contents:
    root = _parse(text)
    if root.tag != "quiz":
        raise Unreadable(1, f"Moodle XML starts with <quiz>, not <{root.tag[:40]}>.")
    category, filed = "", []
    for element in root.findall("question"):
        if element.get("type") == "category":
            category = element.findtext("category/text", "")
        else:
            filed.append((element, category))
    title, headings = name_categories([category for _, category in filed])
    entries = []
    for element, category in filed:
        source = Source(element)
        build = partial(_question, source, headings[category])
        entries.append(Entry(int(element.attrib["line"]), build, source.differences))
    return Contents(title, entries)


def _parse(text: str) -> Element:
    """Elements know their line. Entities are refused, as they can expand without bound."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    skipped = text[: len(text) - len(text.lstrip())].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag, {**attributes, "line": str(parser.CurrentLineNumber + skipped)})

    def refuse(*declaration: object) -> None:
        raise Unreadable(parser.CurrentLineNumber + skipped, "Moodle XML declares no entities.")

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        message = f"This is not valid XML: {expat.ErrorString(error.code)}."
        raise Unreadable(error.lineno + skipped, message) from None
    return builder.close()


@dataclass
class Source:
    """A <question>. Each of its texts has the question's format, unless it names another."""

    element: Element
    differences: list[str] = field(default_factory=list)

    def setting(self, name: str, default: str = "") -> str:
        return self.element.findtext(name, "").strip() or default

    def flag(self, name: str) -> bool | None:
        return TRUTH.get(self.setting(name).lower())

    def text(self, holder: Element | None, item: bool = False) -> str:
        """An image that the file carries comes along inside the text."""
        if holder is None:
            return ""
        images = {}
        for file in holder.findall("file"):
            name = file.get("name", "")
            images[file.get("path", "/") + name] = image_address(name, file.text or "")
        content = embed_images(_content(holder), images, self.differences)
        inherited = self.element.find("questiontext")
        form = holder.get("format") or ("" if inherited is None else inherited.get("format", ""))
        return from_moodle(content, FORMATS.get(form, "html"), item)

    def prompt(self) -> str:
        """Old exports keep the question's one image apart from its text."""
        text = self.text(self.element.find("questiontext"))
        name, data = self.setting("image"), self.setting(".//image_base64")
        address = name if name.startswith(("https://", "http://")) else ""
        if data:
            address = data if data.startswith("data:") else image_address(name or "a.png", data)
        if name and not address:
            address = embed_images(f"@@PLUGINFILE@@/{name}", {}, self.differences)
        image = from_html(f'<img src="{escape(address)}">') if address else ""
        return questions.paragraphs(text, image)

    def answers(self) -> list[Element]:
        return self.element.findall("answer")

    def answer(self, element: Element, text: str) -> Answer:
        credit = marking.read_credit(element.get("fraction", "0"))
        if fraction := element.findtext("fraction"):  # old exports, where 1 is the full mark
            credit = marking.read_credit(f"{marking.read_credit(fraction) * 100:f}")
        return Answer(text, credit, self.text(element.find("feedback")))

    def explanations(self) -> list[str]:
        notes = []
        for name, label in COMBINED_FEEDBACK.items():
            if (note := self.text(self.element.find(name))) not in STOCK_FEEDBACK:
                notes.append(marking.labelled(label, note))
        return [*notes, self.text(self.element.find("generalfeedback"))]


def _content(holder: Element | None) -> str:
    if holder is None:
        return ""
    text = holder.find("text")
    if text is not None and len(text):
        raise QuestionError("It has HTML tags outside CDATA, which Moodle XML does not allow.")
    return ((holder if text is None else text).text or "").strip()


def _question(source: Source, section: str) -> Question:
    kind = source.element.get("type", "").lower()
    if kind not in KINDS:
        raise questions.unsupported(kind) if kind else QuestionError("It has no type.")
    question = KINDS[kind](source)
    points = marking.read_points(source.setting("defaultgrade", "1"), source.differences)
    question = marking.with_explanation(question, *source.explanations())
    if any(map(_content, source.element.findall("hint"))):
        source.differences.append("Its hints are left out.")
    return replace(question, section=section, points=points)


def _multiple_choice(source: Source) -> Question:
    answers = [source.answer(each, source.text(each, item=True)) for each in source.answers()]
    single = source.flag("single")
    question = marking.multiple_choice(source.prompt(), answers, single, source.differences)
    return replace(question, keep_order=source.flag("shuffleanswers") is False)


def _true_or_false(source: Source) -> Question:
    answers = [source.answer(each, _content(each).capitalize()) for each in source.answers()]
    choices = [Choice(escape_text(text), credit == 100, note) for text, credit, note in answers]
    if sum(choice.right for choice in choices) > 1:
        raise QuestionError("Both true and false are marked right.")
    return questions.choice_question(source.prompt(), choices)


def _short_answer(source: Source) -> Question:
    answers = [source.answer(each, _content(each)) for each in source.answers()]
    match_case = bool(source.flag("usecase"))
    return marking.short_answer(source.prompt(), answers, source.differences, match_case)


def _numerical(source: Source) -> Question:
    answers = []
    for each in source.answers():
        key = marking.number_key(_content(each) or "*", each.findtext("tolerance", ""))
        answers.append(source.answer(each, key))
    question = marking.numerical(source.prompt(), answers, source.differences)
    # The answers are in the first unit, and the others convert to it.
    if unit := source.setting("units/unit/unit_name"):
        question = replace(question, prompt=_with_unit(question.prompt, unit, source))
        source.differences.append("Its unit stands by the blank, and learners type just a number.")
    return question


def _with_unit(prompt: str, unit: str, source: Source) -> str:
    unit = escape_text(" ".join(unit.split()))
    if source.flag("unitsleft"):
        return prompt if f"{unit} [[" in prompt else prompt.replace("[[", f"{unit} [[")
    return prompt if f"]] {unit}" in prompt else prompt.replace("]]", f"]] {unit}")


def _matching(source: Source) -> Question:
    pairs = []
    for each in source.element.findall("subquestion"):
        partner = from_moodle(_content(each.find("answer")), "plain", item=True)
        pairs.append((source.text(each, item=True), partner))
    return marking.matching(source.prompt(), pairs)


def _ordering(source: Source) -> Question:
    """The items are in their right order. Their fractions only repeat it."""
    steps = [source.text(each, item=True) for each in source.answers()]
    notes = [source.text(each.find("feedback")) for each in source.answers()]
    count = source.setting("selectcount", "6")
    asks_all = source.setting("selecttype").upper() in ("ALL", "EXACT")
    asked = 0 if asks_all or not count.isdecimal() else int(count[:4])
    grading = source.setting("gradingtype").upper()
    question = marking.ordering(source.prompt(), steps, grading, asked, source.differences)
    notes = [marking.labelled(f"Item {n}", note) for n, note in enumerate(notes, start=1)]
    return marking.with_explanation(question, *notes)


KINDS = {
    "multichoice": _multiple_choice,
    "truefalse": _true_or_false,
    "shortanswer": _short_answer,
    "numerical": _numerical,
    "matching": _matching,
    "match": _matching,
    "ordering": _ordering,
}
