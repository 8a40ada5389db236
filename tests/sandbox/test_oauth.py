import base64
import hashlib
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import pytest

from tests.sandbox.wire import ORIGIN, TASKS, Answer, call, rpc, send

pytestmark = pytest.mark.usefixtures("sandbox")

RESOURCE, AUTH, IDP = (f"{ORIGIN}/mcp/{name}" for name in ("protected", "auth", "idp"))
URN = "urn:ietf:params:oauth"
VERIFIER = "v" * 43


def get(url):
    return Answer(send({}, target=url.removeprefix(ORIGIN), method="GET"))


def ask(issuer, secret="demo-secret", **form):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if secret:
        headers["Authorization"] = (
            "Basic " + base64.b64encode(f"demo-client:{secret}".encode()).decode()
        )
    return Answer(send(headers, urlencode(form).encode(), target=f"{issuer}/token"[len(ORIGIN) :]))


def client_credentials(**form):
    return ask(AUTH, **{"grant_type": "client_credentials", "resource": RESOURCE, **form})


def bearing(answer):
    headers = {"Authorization": f"Bearer {answer.json['access_token']}"}
    return {"target": "/mcp/protected", "headers": headers}


def authorize(user="employee", redirect_uri=f"{IDP}/callback"):
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=")
    query = {"response_type": "code", "client_id": "demo-client", "redirect_uri": redirect_uri}
    query |= {"code_challenge": challenge, "code_challenge_method": "S256", "login_hint": user}
    return get(f"{IDP}/authorize?{urlencode(query)}")


def redeem(redirect, **form):
    code = dict(parse_qsl(urlsplit(redirect.headers["location"]).query))["code"]
    form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": f"{IDP}/callback", **form}
    return ask(IDP, grant_type="authorization_code", **form)


def exchange(user="employee", **form):
    usual = {
        "grant_type": f"{URN}:grant-type:token-exchange",
        "requested_token_type": f"{URN}:token-type:id-jag",
        "subject_token_type": f"{URN}:token-type:id_token",
        "subject_token": redeem(authorize(user)).json["id_token"],
        "audience": AUTH,
        "resource": RESOURCE,
    }
    return ask(IDP, **usual | form)


def present(id_jag, **form):
    assertion = id_jag.json["access_token"]
    return ask(AUTH, grant_type=f"{URN}:grant-type:jwt-bearer", assertion=assertion, **form)


def client_key():
    return jwt.Key.load(get(f"{AUTH}/demo-client-key").body, "ES256")


def refusal(answer):
    return answer.status, answer.json["error"]


def test_the_401_leads_to_a_token_that_the_published_key_verifies():
    refused = call("whoami", target="/mcp/protected")
    assert refused.status == 401
    resource = get(refused.headers["www-authenticate"].split('"')[1]).json
    assert (resource["resource"], resource["authorization_servers"]) == (RESOURCE, [AUTH])
    metadata = get("/.well-known/oauth-authorization-server/mcp/auth").json
    key = jwt.PyJWK(get(metadata["jwks_uri"]).json["keys"][0])
    granted = client_credentials()
    claims = jwt.decode(granted.json["access_token"], key, audience=RESOURCE, issuer=AUTH)
    assert claims["sub"] == "demo-client"
    assert call("whoami", **bearing(granted)).text.startswith("You are demo-client")


@pytest.mark.parametrize(
    ("form", "expected", "cause"),
    [
        ({"resource": f"{ORIGIN}/mcp/other"}, (401, "invalid_token"), "another audience"),
        ({"demo_expired": 1}, (401, "invalid_token"), "expired"),
        ({"scope": "tools:read"}, (403, "insufficient_scope"), "lacks tools:call"),
    ],
)
def test_a_broken_token_is_refused_with_the_cause(form, expected, cause):
    answer = call("whoami", **bearing(client_credentials(**form)))
    assert refusal(answer) == expected
    assert cause in answer.headers["www-authenticate"]


def test_the_read_scope_is_enough_to_list():
    assert rpc("tools/list", **bearing(client_credentials(scope="tools:read"))).result["tools"]


def test_only_the_authorization_servers_own_tokens_open_the_server():
    claims = jwt.decode(client_credentials().json["access_token"], options={"verify_signature": 0})
    for token in (
        "nonsense",
        jwt.encode(claims, None, "none", {"typ": "at+jwt"}),
        jwt.encode(claims, client_key(), headers={"typ": "at+jwt"}),
        exchange(audience=RESOURCE).json["access_token"],
    ):
        answer = call(
            "whoami", target="/mcp/protected", headers={"Authorization": f"Bearer {token}"}
        )
        assert refusal(answer) == (401, "invalid_token")


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"secret": "wrong"}, (401, "invalid_client")),
        ({"secret": None}, (401, "invalid_client")),
        ({"grant_type": "password"}, (400, "unsupported_grant_type")),
        ({"resource": "https://other.example/mcp"}, (400, "invalid_target")),
        ({"resource": ""}, (400, "invalid_request")),
        ({"scope": "tools:read admin"}, (400, "invalid_scope")),
    ],
)
def test_a_faulty_token_request_gets_its_oauth_error(form, expected):
    assert refusal(client_credentials(**form)) == expected


def assertion(**changes):
    claims = {"iss": "demo-client", "sub": "demo-client", "aud": AUTH, "exp": time.time() + 60}
    claims |= {"jti": "1", **changes}
    return jwt.encode({name: value for name, value in claims.items() if value}, client_key())


def prove(client_assertion):
    kind = f"{URN}:client-assertion-type:jwt-bearer"
    return client_credentials(
        secret=None, client_assertion_type=kind, client_assertion=client_assertion
    )


def test_a_client_may_prove_itself_with_each_signed_jwt_once():
    mine = assertion()
    assert prove(mine).status == 200
    assert refusal(prove(mine)) == (401, "invalid_client")
    assert prove(assertion()).status == 200


@pytest.mark.parametrize("change", [{"aud": RESOURCE}, {"sub": "x"}, {"jti": None}, {"exp": 2**40}])
def test_a_faulty_client_assertion_is_refused(change):
    assert refusal(prove(assertion(**change))) == (401, "invalid_client")


def test_an_id_jag_serves_again_in_place_of_a_refresh_token():
    id_jag = exchange()
    assert [present(id_jag).status, present(id_jag).status] == [200, 200]


def test_an_employee_signs_in_and_reaches_the_server_by_an_id_jag():
    id_jag = exchange()
    token = id_jag.json["access_token"]
    assert jwt.get_unverified_header(token)["typ"] == "oauth-id-jag+jwt"
    key = jwt.PyJWK(get(f"{IDP}/jwks").json["keys"][0])
    assert jwt.decode(token, key, audience=AUTH, issuer=IDP)["resource"] == RESOURCE
    assert call("whoami", **bearing(present(id_jag))).text.startswith("You are employee")


def test_company_policy_limits_what_each_person_gets():
    assert refusal(exchange("contractor")) == (400, "invalid_grant")
    widened = present(exchange("intern"), scope="tools:read tools:call")
    assert refusal(call("whoami", **bearing(widened))) == (403, "insufficient_scope")


@pytest.mark.parametrize("form", [{"audience": RESOURCE}, {"demo_expired": 1}])
def test_a_broken_id_jag_is_refused_by_the_authorization_server(form):
    assert refusal(present(exchange(**form))) == (400, "invalid_grant")


def test_an_id_jag_is_good_for_one_resource():
    assert refusal(present(exchange(), resource=f"{ORIGIN}/mcp/other")) == (400, "invalid_target")


def test_a_code_needs_its_verifier_works_once_and_goes_only_to_the_registered_address():
    assert refusal(redeem(authorize(), code_verifier="other")) == (400, "invalid_grant")
    redirect = authorize()
    assert [redeem(redirect).status, redeem(redirect).status] == [200, 400]
    assert refusal(authorize(redirect_uri="https://other.example/")) == (400, "invalid_request")


def test_a_task_is_seen_only_by_whoever_started_it():
    owner, other = bearing(client_credentials()), bearing(present(exchange()))
    task = {"taskId": call("build_report", declare={TASKS: {}}, **owner).result["taskId"]}
    seen = [
        "result" in rpc("tasks/get", task, declare={TASKS: {}}, **who).json
        for who in (owner, other, {})
    ]
    assert seen == [True, False, False]


def test_the_secret_may_come_in_the_form_but_not_in_two_ways_at_once():
    posted = {"client_id": "demo-client", "client_secret": "demo-secret"}
    assert client_credentials(secret=None, **posted).status == 200
    assert exchange(secret=None, **posted).status == 200
    assert refusal(client_credentials(**posted)) == (400, "invalid_request")
    for wrong in ({"client_id": "other"}, {"client_secret": "é"}):
        assert refusal(client_credentials(secret=None, **posted | wrong)) == (401, "invalid_client")


def test_a_client_assertion_may_name_the_token_endpoint():
    assert prove(assertion(aud=f"{AUTH}/token")).status == 200


def test_an_id_jag_need_not_name_a_resource():
    id_jag = exchange(resource="")
    assert "resource" not in jwt.decode(
        id_jag.json["access_token"], options={"verify_signature": 0}
    )
    assert call("whoami", **bearing(present(id_jag))).text.startswith("You are employee")
    elsewhere = present(id_jag, resource=f"{ORIGIN}/mcp/other")
    assert refusal(call("whoami", **bearing(elsewhere))) == (401, "invalid_token")
