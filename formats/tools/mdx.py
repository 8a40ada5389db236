"""MDX: Markdown with imports and components. By itself, as Hugging Face's courses write it."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from posixpath import dirname

from formats.banks.questions import choice_question
from formats.folders.config import compose_yaml
from formats.folders.tree import Tree
from formats.tools.editing import New
from formats.tools.javascript import read_literal
from formats.tools.navigation import Navigation, folder_at
from formats.tools.page import QUIZ_LIKE, Page
from formats.tools.project import Project
from formats.tools.scanning import STRING, Block, Element, find_elements, find_in_prose
from formats.tools.text import Edit, Text
from markup.attributes import read_attributes
from markup.containers import is_for_staff
from markup.document import Choice, Question
from markup.quiz import QuestionError
from markup.source import normalise

IMPORT = r"""^import (?:([\w$]++)?[\w\s{},*$]{0,500}?\bfrom )?["']([^"'\n]++)["'];?[ \t]*$"""
EXPORT = r"^export (?:const|let|default|function|\{).*(?:\n.+)*"
EXPRESSION = r"(?<![\w\\}^_$])\{(?:props|frontMatter)\.[\w.]++\}"
# A heading, or else a rule, a colon fence or a tab: what a question's text cannot reach across.
BOUNDARY = r"^[ \t]*+(?:(#{1,6}) +|(-{3,}|:{3,}.*|=== .*) *$)"
ADMONITION = re.compile(r"(?P<kind>[\w-]*) *(?:\[(?P<title>.*)\])?(?P<list>\{.*\})?(?P<rest>.*)")
COMPONENTS = (
    r"[A-Z][\w.]*+|hfoptions?|details|div|center|figure|img|iframe|video|a(?=>| [^<>]{0,500}=\{)"
)
WRAPPERS = {"Tabs", "hfoptions", "Fragment", "BrowserOnly"}
CALLOUTS = {"Tip", "Note", "Warning", "Info", "Callout", "Admonition", "Aside"}
FOLDS = {"Solution", "Answer", "Hint", "Spoiler"}
# These stand for parts of the page that Parley has in its own way.
NOT_NEEDED = {"DocCardList", "TOCInline", "FrameworkSwitchCourse", "Head"}


class Mdx(Page):
    tool = "MDX"
    marker = r"(?:.*/)?_toctree\.yml"

    def __init__(self, project: Project, path: str) -> None:
        super().__init__(project, path)
        self.imports: dict[str, str] = {}

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation | None:
        navigation = Navigation(folder_at(dirname(marker)), "", marker, files=[marker], closed=True)
        navigation.add_contents(tree, compose_yaml(marker, tree.read(marker), lists=True))
        return navigation

    def convert(self, text: Text) -> Text:
        text = self.components(self.statements(text))
        # A component may have put a callout inside another, whose fence must then be longer.
        text = self.blocks(text, partial(Mdx.block, self), nesting=":")
        text = self.sub(text, r"^(#{1,6} .{1,300}?) *\[\[([\w-]++)\]\] *$", r"\1 {#\2}")
        text = self.sub(text, r"^\{[#:/](?:if|else)\b(.*)\}[ \t]*$", _condition)
        text = self.sub(text, r"""\{(["'])(.{0,200}?)\1\}""", lambda found: escape(found[2]))
        text = self.sub(text, r"(?<=\s)(?:style|className|on[A-Z]\w+)=\{\{?[^{}]*+\}\}?", "")
        text = self.sub(text, EXPRESSION, lambda found: self.unknown(found[0]))
        text = self.sub(text, r"\\\\\((.{1,500}?)\\\\\)", lambda found: f"${found[1].strip()}$")
        return self.relink(text)

    def statements(self, text: Text) -> Text:
        text = self.blocks(text, self.block, nesting=":")
        text = self.sub(text, r"\{/\*(?s:.*?)(?:\*/\}|\Z)", "")
        text = self.sub(text, IMPORT, self.note_import)
        return self.sub(text, EXPORT, lambda _: self.unknown("JavaScript"))

    def block(self, block: Block) -> New:
        if block.is_code:
            return None
        found = ADMONITION.match(block.info)
        assert found  # each of its parts is optional
        if is_for_staff(*read_attributes(found["list"] or "").words):
            return self.for_staff(block.body)
        body = self.blocks(block.body, self.block, nesting=":")
        return self.callout(found["kind"] or "note", found["title"] or found["rest"], body)

    def note_import(self, found: re.Match[str]) -> str:
        self.imports[found[1] or ""] = found[2]
        return ""

    def components(self, text: Text) -> Text:
        """Questions come last, so that their text is not read for components."""
        text = self.elements(text, COMPONENTS, self.component)
        return text.edit(self.questions(text))

    def component(self, element: Element) -> New:
        name = element.name
        values = {key: self.value(value) for key, value in element.values.items()}
        if name == "Question":
            return None
        if name in ("img", "Image", "ThemedImage", "iframe", "video", "a"):
            return self.media(element, values)
        if name == "CodeBlock":
            source = self.imports.get(element.body.string.strip("{} \n"), "").rpartition("!")[2]
            code = self.read(self.address(source)) if source else None
            code = code or self.join(self.value(element.body.string.strip()))
            language, title = values.get("language", ""), values.get("title", "")
            return self.apart(self.code(language, code.trim(), title=title))
        if self.imports.get(name, "").endswith((".md", ".mdx")):
            file = self.read(self.address(self.imports[name]))
            if not file:
                return self.missing(name)
            return self.apart(self.components(self.statements(file)))
        if is_for_staff(name):
            return self.for_staff(element.body)
        if QUIZ_LIKE.search(name):
            return self.unknown(f"the component <{name}>", "it is left out, with any key")
        if name in ("details", "Details"):
            return self.fold(element.body)
        body = self.elements(_dedent(element.body), COMPONENTS, self.component)
        if name in ("div", "center", "figure"):
            return self.loosen(element, body) if "\n" in element.body.string else self.join(body)
        if name in ("TabItem", "hfoption"):
            title = values.get("label") or values.get("value") or values.get("id", "")
            return self.tab(title, body)
        if name in FOLDS:
            return self.callout("details", values.get("title", name), body)
        if name in CALLOUTS:
            kind = "warning" if "warning" in values else values.get("type") or name.lower()
            return self.callout(kind, values.get("title", ""), body)
        if name in ("Youtube", "YouTube", "LiteYouTubeEmbed"):
            address = f"https://www.youtube.com/watch?v={values.get('id') or values.get('videoId')}"
            return self.apart(self.image(address, values.get("title", "Video"), {}))
        if name == "CourseFloatingBanner":
            return self.apart(" · ".join(_links(element.values.get("notebooks", ""))))
        if name == "Link":
            return f"[{' '.join(body.string.split())}]({values.get('to') or values.get('href')})"
        if name in NOT_NEEDED:
            return ""
        if name not in WRAPPERS:
            fate = "only its text is shown" if body.string else "it is left out"
            self.unknown(f"the component <{name}>", fate)
        return self.apart(body) if "\n" in element.body.string else body

    def value(self, written: str) -> str:
        """An attribute as text. Of code, that is the file that it names or its first string."""
        if not written.startswith("{"):
            return written
        code = written[1:-1].strip()
        string = re.search(STRING, code)
        return self.address(self.imports.get(code) or (string and read_literal(string[0])) or code)

    def address(self, name: str) -> str:
        return name

    def media(self, element: Element, values: dict[str, str]) -> New:
        if element.name.islower() and not any(x.startswith("{") for x in element.values.values()):
            return None
        values.setdefault("src", values.get("img") or values.get("sources", ""))
        names = [x for x in ("src", "href", "alt", "title", "width", "height") if values.get(x)]
        attributes = " ".join(f'{name}="{escape(values[name])}"' for name in names)
        if element.name in ("a", "iframe", "video"):
            inner = self.elements(element.body, COMPONENTS, self.component).string
            return f"<{element.name} {attributes}>{inner}</{element.name}>"
        return f"<img {attributes}>"

    def fold(self, body: Text) -> Text:
        summary = next(find_elements(body, "summary"), None)
        title = summary.body.string if summary else "Details"
        rest = body.edit([(summary.start, summary.end, "")]) if summary else body
        rest = self.elements(_dedent(rest), COMPONENTS, self.component)
        return self.callout("details", title, rest)

    def questions(self, text: Text) -> Iterator[Edit]:
        """A <Question> has only choices. What it asks is the heading or the text above it."""
        start = 0
        for element in find_elements(text, "Question"):
            above = text.part(start, element.start)
            begin = _start_of_prompt(above, is_first=not start)
            prompt = above.part(begin).dedent().string
            prompt = re.sub(r"(?m)\A\s*#+ +(.*?)(?:\[\[.*\]\])?$", r"\1\n", prompt)
            self.at = text.places[text.row(element.start)]
            question = self.question(partial(_question, prompt, element.values.get("choices", "")))
            if isinstance(question, str):
                yield element.start, element.end, ""
            else:
                # From the start of the line's text, so that it stays within its tab.
                skipped = len(above.string[begin:]) - len(above.string[begin:].lstrip())
                yield start + begin + skipped, element.end, question
            start = element.end


def _start_of_prompt(above: Text, is_first: bool) -> int:
    """`above` is the text since the previous question."""
    boundaries = list(find_in_prose(above, BOUNDARY))
    last = boundaries[-1] if boundaries else None
    if last and last[1] != "#":
        return last.start() if last[1] else last.end()
    if last or is_first:  # under the page's title, only the last paragraph asks
        return above.string.rstrip().rfind("\n\n") + 1
    return 0


def _question(prompt: str, written: str) -> Question:
    entries = read_literal(written[1:-1])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise QuestionError("Its choices are not written out as a plain list.")
    choices = [
        Choice(_words(x.get("text", "")), x.get("correct") is True, _words(x.get("explain", "")))
        for x in entries
    ]
    prompt = re.sub(r"\AQ(?:uestion )?\d+[:.] +", "", prompt)  # Parley numbers them itself
    return choice_question(re.sub(r"\n{3,}", "\n\n", prompt).strip(), choices)


def _links(written: str) -> Iterator[str]:
    entries = read_literal(written[1:-1])
    for entry in entries if isinstance(entries, list) else []:
        if isinstance(entry, dict):
            yield f"[{_words(entry.get('label'))}]({_words(entry.get('value'))})"


def _words(value: object) -> str:
    # JavaScript writes a rare character as two halves.
    text = str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return normalise(text).strip()


def _dedent(body: Text) -> Text:
    """Indentation means nothing in MDX, and code in Markdown."""
    first, _, rest = body.string.partition("\n")
    if not first.strip() or not rest:
        return body.dedent()
    below = body.part(len(first) + 1).dedent()
    return Text.join(body.places[0], [first.strip(), below])


def _condition(found: re.Match[str]) -> str:
    """Both sides of a choice between frameworks are shown, each under its name."""
    name = re.search(r"""["'](\w+)["']""", found[1])
    if found[0].startswith("{/"):
        return ""
    return f"\n**With {name[1]}:**\n" if name else "\n**Otherwise:**\n"
