from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from parley.urls import urlpatterns as parleys_own


@csrf_exempt
def echo(request):
    print("echoed", *request.GET, flush=True)
    headers = {
        "Arrived": request.META["parley.arrived_at"].isoformat(),
        "Probe": request.headers.get("X-Probe", ""),
    }
    return HttpResponse(request.body, headers=headers)


def endless(request):
    def blocks():
        try:
            for _ in range(10_000):
                yield b"x" * 50_000
        except GeneratorExit:
            print("closed", *request.GET, flush=True)

    return StreamingHttpResponse(blocks())


def broken(request):
    return StreamingHttpResponse(str(1 / number) for number in (2, 1, 0))


urlpatterns = [*(path(f"{v.__name__}/", v) for v in (echo, endless, broken)), *parleys_own]
