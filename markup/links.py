"""Links and images: noting where they point, and pointing them at the site's own addresses."""

import re
from collections.abc import Callable

from markup.anchors import element_id
from markup.document import Document, Link, Problem, Target

Resolver = Callable[[str], Target | None]
NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+.-]*:|//|#|$", re.I)


def rewrite(tag: str, attrs: dict[str, str], document: Document, resolve: Resolver | None) -> None:
    """Change the attributes of an <a> or an <img> in place."""
    image = tag == "img"
    key = "src" if image else "href"
    line = int(attrs.pop("data-line", "1"))
    target = attrs.get(key)
    if target is not None and not image and target.strip().lower().startswith("data:"):
        del attrs[key]
    if image:
        attrs.setdefault("alt", "")
        attrs["loading"] = "lazy"
    if target is None or key not in attrs:
        if image or not attrs.keys() & {"id", "name"}:
            message = "This address is left out. Use https:, mailto: or a path within the course."
            document.problems.append(Problem(line, message, error=False))
        return
    if "class" not in attrs and not re.fullmatch(r"#fn[\w-]*\d", target):  # not a footnote's
        document.links.append(Link(target, line, image, attrs.get("alt", "")))
    if image and target.lower().startswith("http:"):
        message = "Browsers will not load this image. Give its https: address."
        document.problems.append(Problem(line, message, error=False))
    found = resolve(target) if resolve and not NOT_RELATIVE.match(target) else None
    if found or target.startswith("#"):
        path, sign, fragment = (found.url if found else target).partition("#")
        attrs[key] = path + sign + element_id(fragment)
    if found and image:
        _set_size(attrs, found)


def _set_size(attrs: dict[str, str], image: Target) -> None:
    """With both sides known the page does not jump when the image arrives."""
    if not image.width or not image.height or "height" in attrs:
        return
    width = attrs.setdefault("width", str(image.width))
    if re.fullmatch("[0-9]{1,5}", width):
        attrs["height"] = str(round(int(width) * image.height / image.width))
