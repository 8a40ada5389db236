from tests.playground.listings import relayed
from tests.sandbox.fixtures import sandbox, sandbox_socket

__all__ = ["relayed", "sandbox", "sandbox_socket"]
