"""What every request passes through, in the order that `settings.MIDDLEWARE` gives."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]
