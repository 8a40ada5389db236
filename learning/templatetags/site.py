"""The parts of pages that many readers share, so that each is rendered once."""

from django import template
from django.conf import settings
from django.utils.safestring import SafeString

from courses.cache import fragment
from courses.models import Course, Role
from courses.published import overview_of
from learning.context_processors import come_back, holds_role
from learning.outline import progress_bar
from markup.direction import direction_of

register = template.Library()
register.filter("direction", direction_of)
register.simple_tag(progress_bar, name="progress")


@register.simple_tag(name="fragment")
def fragment_tag(template_name: str, **context: object) -> SafeString:
    """Like `{% include … only %}`, but rendered once for each context, which is plain data."""
    return fragment(template_name, context)


@register.simple_tag(takes_context=True)
def site_header(context: template.RequestContext) -> SafeString:
    """The playground is offered where the page's `course` has MCP in it, or `has_mcp` says so."""
    request, course = context.request, context.get("course")
    section = request.path.strip("/").split("/")[0]
    has_mcp = overview_of(course).has_mcp if isinstance(course, Course) else context.get("has_mcp")
    header = {
        "name": settings.SITE_NAME,
        "logo": settings.SITE_LOGO_URL,
        "section": section,
        "playground": has_mcp or section == "playground",
        "signed_in": request.user.is_authenticated,
        "may_author": holds_role(request, Role.Kind.AUTHOR),
        "may_teach": holds_role(request, Role.Kind.INSTRUCTOR),
        "come_back": come_back(request),
    }
    return fragment("header.html", header)
