"""`/healthz`: whether the database and the sandbox answer."""

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from parley.middleware import Handler


def database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return False
    return True


def sandbox_answers() -> bool:
    import httpx2

    path = None if settings.SANDBOX_URL else str(settings.SANDBOX_SOCKET)
    transport = httpx2.HTTPTransport(uds=path, verify=settings.SANDBOX_URL.startswith("https:"))
    try:
        with httpx2.Client(transport=transport, timeout=2, trust_env=False) as client:
            return client.get(f"{settings.SANDBOX_URL or 'http://localhost'}/healthz").is_success
    except httpx2.HTTPError:
        return False


def health_middleware(get_response: Handler) -> Handler:
    """Answer before the checks on host and scheme: a load balancer asks by IP, over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path != "/healthz":
            return get_response(request)
        parts = {"database": database_answers(), "sandbox": sandbox_answers()}
        report = {name: "ok" if up else "down" for name, up in parts.items()}
        # Lessons and quizzes work without the sandbox, so its loss must not take the site down.
        status = 200 if parts["database"] else 503
        return JsonResponse(report, status=status, headers={"Cache-Control": "no-store"})

    return middleware
