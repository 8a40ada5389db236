"""Links and images that lead nowhere, and images that say nothing."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from django.utils.encoding import iri_to_uri

from courses.links import CourseFiles
from formats.paths import lesson_files, path_of
from markup.document import Document, Link, Problem


def check_links(
    document: Document, files: CourseFiles, anchors: dict[str, set[str]]
) -> Iterator[Problem]:
    """`anchors` has those of other lessons, as far as they are known."""
    known = ChainMap({document.path: document.anchors}, anchors)
    for link in document.links:
        if fault := _fault(link, document.path, files, known):
            kind = "image" if link.image else "link to"
            yield Problem(link.line, f"The {kind} {link.target[:200]} {fault}.", error=False)


def _fault(link: Link, origin: str, files: CourseFiles, anchors: Mapping[str, set[str]]) -> str:
    path = origin if link.target.startswith("#") else path_of(link.target, origin)
    if path is None or path in files.sizes:
        return ""
    if path.split("/")[0] == "..":
        return "leads outside the course"
    if link.image:
        return "is not in the course"
    if path != origin and files.page_url(path) is None:
        return "leads nowhere"
    fragment = unquote(link.target.partition("#")[2])
    names = next((anchors[name] for name in lesson_files(path) if name in anchors), None)
    if names is not None and fragment not in ("", "top") and fragment not in names:
        return "names a heading that is not there"
    return ""


def check_hidden_links(
    document: Document, files: CourseFiles, hidden: Mapping[str, str]
) -> Iterator[Problem]:
    """`hidden` says, for each lesson's address that learners cannot open, what the lesson is."""
    for link in document.links:
        target = files.resolve(document.path, link.target)
        url = (target.url if target else link.target).partition("#")[0]
        if state := hidden.get(iri_to_uri(url).removesuffix("/") + "/"):
            message = f"Learners cannot follow the link to {link.target[:200]}: it is {state}."
            yield Problem(link.line, message, error=False)


def check_alternatives(document: Document) -> Iterator[Problem]:
    for link in document.links:
        if link.image and not link.alt.strip():
            message = f"The image {link.target[:80]} has no alternative text. Say what it shows."
            yield Problem(link.line, message, error=False)
