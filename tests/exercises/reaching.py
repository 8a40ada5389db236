"""Code that tries each way out of its worker, toward servers that the test has started."""

import http.server
import threading
from contextlib import contextmanager

from tests.harness.site import wait_until


@contextmanager
def neighbour():
    """Another server on this machine, which notes every connection."""
    callers = []

    class Server(http.server.HTTPServer):
        def verify_request(self, request, client_address):
            callers.append(client_address)
            return False

    with Server(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", callers
        server.shutdown()


REACH = """
from pyodide.code import run_js
run_js('''
const tries = {
  fetch: () => fetch("http://HOST/", { mode: "no-cors" }),
  xhr: () => { const x = new XMLHttpRequest(); x.open("GET", "http://HOST/", false); x.send(); },
  module: () => import("http://HOST/a.js"),
  socket: () => new Promise((ok, no) => Object.assign(new WebSocket("ws://HOST/"), { onopen: ok, onerror: no })),
  events: () => new Promise((ok, no) => Object.assign(new EventSource("http://HOST/"), { onopen: ok, onerror: no })),
  font: () => new FontFace("a", "url(http://HOST/a.woff)").load(),
  worker: () => new Promise((ok, no) => {
    const inner = "fetch('http://HOST/', {mode: 'no-cors'}).then(() => postMessage(1), () => postMessage(0))";
    Object.assign(new Worker("data:text/javascript," + inner), { onmessage: (e) => (e.data ? ok : no)(), onerror: no });
  }),
  site: () => fetch("SITE/me/", { mode: "no-cors", credentials: "include" }),
  page: () => parent.document.title,
  cookies: () => document.cookie,
  cookieStore: () => cookieStore.getAll(),
  storage: () => localStorage.length,
  database: () => indexedDB.open("a"),
  caches: () => caches.keys(),
};
Promise.allSettled(Object.values(tries).map(async (each) => each())).then((results) => {
  self.reached = Object.keys(tries).filter((name, index) => results[index].status === "fulfilled");
});
''')
"""  # noqa: E501
REACHED = "import js\nprint('origin', js.origin, 'reached', getattr(js, 'reached', None))"


def assert_reaches_nothing(run, site_url):
    """`run(code)` presses "Run", and returns what is shown."""
    with neighbour() as (host, callers):
        run(REACH.replace("HOST", host).replace("SITE", site_url))
        reached = wait_until(lambda: "None" not in (shown := run(REACHED)) and shown)
    assert reached.split() == ["origin", "null", "reached"]
    assert not callers
