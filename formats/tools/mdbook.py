"""mdBook, with the preprocessors of the Rust book."""

import re
import tomllib
from html import unescape

from formats.folders.findings import FileError, read_text
from formats.folders.tree import Tree
from formats.tools.editing import New
from formats.tools.mdbook_quiz import convert_quiz
from formats.tools.navigation import Navigation, folder_at
from formats.tools.page import Page
from formats.tools.scanning import Block, Element
from formats.tools.summary import add_summary
from formats.tools.text import Text
from markup.attributes import read_attributes

HELPER = r"(\\?)\{\{ *#(\w++)([^{}]*+)\}\}"
FOREIGN = r"\{\{(?! *#)[^{}\n]++\}\}"  # for some other preprocessor
ANCHOR = r"ANCHOR(?:_END)?: *[\w-]"
# What the book shows with a picture beside the code.
VERDICTS = {
    "does_not_compile": "This code does not compile",
    "panics": "This code panics",
    "not_desired_behavior": "This code does not do what is wanted",
}


class MdBook(Page):
    tool = "mdBook"
    marker = r"(?i:book\.toml)"

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation:
        try:
            book = tomllib.loads(read_text(marker, tree.read(marker))).get("book", {})
            title, root = str(book.get("title", "")), folder_at(str(book.get("src", "src")))
        except (tomllib.TOMLDecodeError, RecursionError, AttributeError) as error:
            raise FileError(marker, 0, f"This is not a valid book.toml: {error}.") from None
        root = root if any(path.startswith(root) for path in tree.sizes) else ""
        return add_summary(tree, Navigation(root, title, files=[marker]))

    def convert(self, text: Text) -> Text:
        text = self.prose(self.sub(text, HELPER, self.include, in_code=True))
        text = self.sub(text, FOREIGN, lambda found: self.unknown(found[0]))
        return self.relink(self.sub(text, HELPER, self.helper))

    def prose(self, text: Text) -> Text:
        text = self.elements(self.blocks(text, self.block), "Listing", self.listing)
        return self.sub(text, r"@Perm(?:\[\w+\])?\{(\w)\w*\}", lambda x: f"<b>{x[1].upper()}</b>")

    def include(self, found: re.Match[str]) -> New:
        if found[1] or found[2] not in ("include", "rustdoc_include", "playground"):
            return None
        name, *parts = "".join(found[3].split()[:1]).split(":")
        text = self.read(name)
        if text and parts and all(re.fullmatch(r"\d{0,9}", part) for part in parts):
            text = text.pick_lines([(parts[0], parts[-1])])
        elif text and parts:
            anchor = rf": *{re.escape(parts[0])}(?![\w-])"
            if not (text := text.pick_section(f"ANCHOR{anchor}", f"ANCHOR_END{anchor}")):
                self.warn(f"{name} has no anchor “{parts[0][:80]}”, so it is not included.")
        if not text:
            return self.missing(name)
        text = self.sub(text.without_lines(ANCHOR), HELPER, self.include, in_code=True)
        return self.code("rust", text) if found[2] == "playground" else text

    def helper(self, found: re.Match[str]) -> New:
        if found[1]:
            return f"`{found[0][1:]}`"
        if found[2] == "quiz":
            return convert_quiz(self, found[3].strip(), self.prose)
        if found[2] == "tab":
            return f"\n**{read_attributes(found[3]).values.get('name', 'Tab')}**\n"
        if found[2] in ("title", "tabs", "endtab", "endtabs"):
            return ""
        return self.unknown(f"{{{{#{found[2]}}}}}")

    def block(self, block: Block) -> New:
        language, *flags = re.split(r"[,\s]+", block.info)
        if language == "admonish":
            words, values = read_attributes(block.info)
            kind = "details" if values.get("collapsible") == "true" else [*words, "note"][1]
            return self.callout(kind, values.get("title", ""), self.prose(block.body))
        body = self.sub(block.body, r"\\(?=\{\{ *#)", "", in_code=True)
        if language == "aquascope":
            self.warn("Aquascope runs this code to draw a diagram. Only the code is shown.")
            language, body = "rust", self.steps(body)
        if language == "rust":
            body = self.sub(body, r"^[ \t]*+#(?![#!\[]).*\n?|^([ \t]*+)#(?=#)", r"\1", in_code=True)
        if "," not in block.info and body == block.body and block.info.startswith(language):
            return None
        verdict = next((VERDICTS[flag] for flag in flags if flag in VERDICTS), "")
        return self.code(language, body.trim(), title=verdict)

    def steps(self, body: Text) -> Text:
        """The text calls the marked points L1, L2 and so on."""
        numbers = iter(range(1, len(body.string)))
        body = self.sub(body, r"`\[\]`", lambda _: f" /* L{next(numbers)} */ ", in_code=True)
        return self.sub(body, r"`\(.{0,200}?\)`|`\{.{0,200}?\}`|`\[|\]`", "", in_code=True)

    def listing(self, element: Element) -> Text:
        values = {key: unescape(value) for key, value in element.values.items()}
        number, name = values.get("number", ""), values.get("file-name", "")
        body = element.body.dedent()
        if name and (opening := re.match(r'(`{3,}[\w+-]*)(?: title="(.*)")?', body.string)):
            title = " · ".join(filter(None, [name.replace('"', ""), opening[2]]))
            body = body.edit([(0, opening.end(), f'{opening[1]} title="{title}"')])
        caption = ": ".join(filter(None, [number and f"Listing {number}", values.get("caption")]))
        anchor = self.anchor(self.label(f"listing-{number}")) if number else ""
        return self.apart(anchor, body, caption and f"<small>{caption}</small>")
