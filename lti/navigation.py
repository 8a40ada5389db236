"""Links to these pages from those of other apps, which know nothing of an LMS."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from lti.models import Platform


def links(request: HttpRequest) -> dict[str, object]:
    identity = getattr(request, "lms_identity", None)

    def more_tabs() -> list[dict[str, str]]:
        assert request.resolver_match
        slug = request.resolver_match.kwargs.get("course")
        if not (slug and Platform.objects.exists()):
            return []
        return [{"title": "LMS", "url": reverse("lti:status", args=[slug])}]

    def more_account_links() -> list[dict[str, str]]:
        if identity:
            title, url = _("Connect an account that you already have"), reverse("lti:connect")
        elif request.user.is_superuser:
            title, url = _("Connect Moodle or Canvas"), reverse("admin:app_list", args=["lti"])
        else:
            return []
        return [{"title": title, "url": url}]

    # Templates call these, so other pages cost no query.
    return {
        "more_tabs": more_tabs,
        "more_account_links": more_account_links,
        "signed_in_through": identity and identity.platform.name,
    }
