"""An LMS on a port of its own. lti1p3platform makes its launches and checks what Parley signs.

The gradebook and roster, which that library leaves abstract, refuse and page as Canvas does.
"""

import json
import threading
from contextlib import suppress
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
TEACHER, LEARNER = f"{LIS}membership#Instructor", f"{LIS}membership#Learner"
SCOPES = {
    "members": "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
    "items": "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem",
    "scores": "https://purl.imsglobal.org/spec/lti-ags/scope/score",
}
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


@cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


@cache
def private_key(name):
    return jwt.Key.load(key_pair(name)[0], "RS256")


class LoadedRegistration(Registration):
    """The library would parse the private key twice for each message."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        data = json.loads(body) if is_json else dict(parse_qsl(url.query) + parse_qsl(body))
        status, content, headers = self.server.lms.answer(
            self.command, url.path, data, self.headers
        )
        self.send_response(status)
        is_page = isinstance(content, str)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write((content if is_page else json.dumps(content)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Lms:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.lms = self
        threading.Thread(target=self.server.serve_forever, args=[0.005], daemon=True).start()
        # To a browser, localhost and 127.0.0.1 are two sites.
        self.url = f"http://localhost:{self.server.server_port}"
        self.registration = LoadedRegistration().set_iss(self.url).set_client_id("parley")
        self.registration.set_deployment_id("1")
        self.platform = Platform(registration=self.registration)
        self.use_key("first")
        self.configuration = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/register",
        }
        self.hints, self.links, self.columns, self.scores, self.calls = [], [], {}, [], []
        self.people = {}  # by course: each one's id, and their role
        self.faults = {}  # by the end of a path: what to answer there

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def use_key(self, name):
        self.registration.set_platform_private_key(private_key(name))
        self.registration.set_platform_public_key(key_pair(name)[1])

    def install(self, site):
        self.registration.set_oidc_login_url(f"{site}/lti/login/")
        self.registration.set_launch_url(f"{site}/lti/launch/")
        self.registration.set_deeplink_launch_url(f"{site}/lti/launch/")
        self.registration.set_tool_key_set_url(f"{site}/lti/jwks/")

    def login_url(self, who, link=None, roles=(LEARNER,), course="autumn", title="", **person):
        """With no link, it is a request to pick one, for the activity that has this `title`."""
        hint = SimpleNamespace(link=link, roles=roles, course=course, title=title, person=person)
        self.hints.append(hint)
        login = Login(None, self.platform)
        login.set_lti_message_hint(str(len(self.hints)))
        return login.initiate_login(who)

    def launch_form(self, query):
        hint = self.hints[int(query["lti_message_hint"]) - 1]
        base = f"{self.url}/{hint.course}"
        message = Message(SimpleNamespace(get_data=query), self.platform)
        message.set_user_data(query["login_hint"], list(hint.roles), **hint.person)
        message.set_launch_context_claim(hint.course, context_title=hint.course.title())
        message.set_nrps(f"{base}/members")
        column = hint.link and hint.link.get("column")
        message.set_ags(f"{base}/items", column if column and base in column else None)
        if hint.link:
            message.set_resource_link_claim("link")
            message.set_custom_parameters_claim(hint.link["custom"])
        else:
            message.set_dl(f"{base}/picked", title=hint.title, extra_data="opaque")
        return message.lti_launch()

    def accept(self, course, form):
        for item in self.platform.validate_deeplinking_resp(form):
            if "lineItem" in item:
                column = item["lineItem"] | {"resourceLinkId": str(len(self.links) + 1)}
                item["column"] = self.add_column(course, column)["id"]
            self.links.append(item)
        return self.links[-1]

    def add_column(self, course, item):
        # Moodle's have a query too.
        url = f"{self.url}/{course}/items/{len(self.calls)}-{len(self.columns)}?type_id=1"
        self.columns[url] = item | {"id": url}
        return self.columns[url]

    def gradebook(self, course="autumn"):
        """The last score of each person in each column, by the column's label."""
        book = {each["label"]: {} for url, each in self.columns.items() if f"/{course}/" in url}
        for url, score in self.scores:
            if f"/{course}/" in url and url in self.columns:
                book[self.columns[url]["label"]][score["userId"]] = score.get("scoreGiven")
        return book

    def answer(self, method, path, data, headers):
        self.calls.append((method, path))
        *_, course, last = path.split("/")
        if fault := self.faults.get(last):
            return fault if isinstance(fault, tuple) else (fault, {"error": "Not today"}, {})
        if last in SCOPES:
            token = headers["Authorization"].removeprefix("Bearer ")
            if not self.platform.validate_token(token, [SCOPES[last]]):
                return 401, {}, {}
        match last:
            case "configuration":
                return 200, self.configuration, {}
            case "register":
                self.tool, self.registration_token = data, headers["Authorization"]
                self.install(data["jwks_uri"].removesuffix("/lti/jwks/"))
                return 200, {"client_id": "parley", TOOL: {"deployment_id": "1"}}, {}
            case "keys":
                return 200, self.platform.get_jwks(), {}
            case "token":
                return 200, self.platform.get_access_token(data), {}
            case "members":
                return self._members(course, int(data.get("from", 0)))
            case "items" if method == "POST":
                return 201, self.add_column(course, data), {}
            case "items":
                return 200, [c for url, c in self.columns.items() if f"/{course}/" in url], {}
            case "scores":
                self.scores.append((f"{self.url}{path.removesuffix('/scores')}?type_id=1", data))
                return 200, {}, {}
            case "frame":
                frame = f'<iframe src="{escape(data["src"])}" width="1100" height="650"></iframe>'
                return (
                    200,
                    f"{frame}<script>onmessage = e => document.title = e.data.subject</script>",
                    {},
                )
            case "auth":
                form = self.launch_form(data)
                action = form.pop("launch_url")
                fields = "".join(f'<input name="{k}" value="{v}">' for k, v in form.items())
                page = f'<form method="post" action="{action}">{fields}</form>'
                return 200, f"{page}<script>document.forms[0].submit()</script>", {}
            case "picked":
                return 200, f"Added {escape(self.accept(course, data)['title'])}", {}
        return 404, {}, {}

    def _members(self, course, start):
        if start and (fault := self.faults.get("later pages")):
            return fault, {}, {}
        people = list(self.people.get(course, {}).items())
        page = [
            {"user_id": who, "name": who.title(), "roles": [role]}
            for who, role in people[start : start + 50]
        ]
        link = f'<{self.url}/{course}/members?from={start + 50}>; rel="next"'
        return 200, {"members": page}, {"Link": link} if people[start + 50 :] else {}
