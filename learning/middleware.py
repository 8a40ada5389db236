from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def learner_middleware(get_response: Handler) -> Handler:
    return get_response
