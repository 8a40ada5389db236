"""Links to these pages from those of other apps, which know nothing of an LMS."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from lti.models import Platform


def links(request: HttpRequest) -> dict[str, object]:
    def more_tabs() -> list[dict[str, str]]:
        assert request.resolver_match
        slug = request.resolver_match.kwargs.get("course")
        if not (slug and Platform.objects.exists()):
            return []
        return [{"title": "LMS", "url": reverse("lti:status", args=[slug])}]

    def more_account_links() -> list[dict[str, str]]:
        if getattr(request, "lms_identity", None):
            return [
                {
                    "title": _("Connect an account that you already have"),
                    "url": reverse("lti:connect"),
                }
            ]
        if request.user.is_superuser:
            return [
                {
                    "title": _("Connect Moodle or Canvas"),
                    "url": reverse("admin:app_list", args=["lti"]),
                }
            ]
        return []

    # Templates call these, so other pages cost no query.
    return {"more_tabs": more_tabs, "more_account_links": more_account_links}
