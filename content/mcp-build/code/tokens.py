import random
import time

import jwt

user = f"agent{random.randint(100, 999)}"


def bearer(key="a key for this lesson and nothing else", **changes):
    claims = {
        "iss": "https://login.example.com",
        "aud": "http://localhost:8000/mcp",
        "exp": int(time.time()) + 300,
        "sub": user,
        "client_id": "desk-host",
        "scope": "tickets:read",
    }
    claims = {name: value for name, value in (claims | changes).items() if value}
    return "Bearer " + jwt.encode(claims, jwt.Key.load(key, "HS256"))


reader = bearer()
writer = bearer(scope="tickets:read tickets:write")
unscoped = bearer(scope="calendar:read")
forged = bearer(key="the key of somebody else altogether")
expired = bearer(exp=int(time.time()) - 60)
endless = bearer(exp=None)
for_the_wiki = bearer(aud="https://wiki.example.com/mcp")
other_issuer = bearer(iss="https://login.example.org")
