"""A stand-in for GitHub's OAuth."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, person = urlsplit(self.path), self.server.person
        if url.path.endswith("/authorize"):
            query = dict(parse_qsl(url.query))
            answer = urlencode({"code": "the-code", "state": query["state"]})
            self.reply(302, {}, Location=f"{query['redirect_uri']}?{answer}")
        elif not self.headers.get("Authorization", "").endswith("the-token"):
            self.reply(401, {})
        elif url.path.endswith("/user/emails"):
            address = {"email": person["email"], "verified": person["email_verified"]}
            self.reply(200, [{**address, "primary": True}])
        else:
            self.reply(200, {**person, "id": person["sub"], "login": person["sub"]})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        known = (form.get("code"), form.get("client_secret")) == ("the-code", "the-secret")
        self.reply(*((200, {"access_token": "the-token"}) if known else (400, {})))

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def github():
    """Yield the server. It signs in whoever its `person` describes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
