from django.http import HttpRequest
from django.middleware.csrf import get_token


def page_token(request: HttpRequest) -> str:
    """One masked token for all the forms of a page. Each masking costs as much as a query."""
    if "_page_token" not in vars(request):
        vars(request)["_page_token"] = get_token(request)
    return str(vars(request)["_page_token"])
