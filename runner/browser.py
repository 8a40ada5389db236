"""What Pyodide lacks, made up for: an event loop that blocks, threads, and `cryptography`."""

import asyncio
import base64
import gc
import hmac
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partialmethod
from types import ModuleType
from typing import Any

from runner.jobs import run_job
from runner.patching import patched
from runner.tracebacks import Unfit

CRYPTOGRAPHY = {
    "cryptography.exceptions": "InvalidTag",
    "cryptography.hazmat.primitives.ciphers.aead": "AESGCM",
    "cryptography.hazmat.primitives.hashes": "SHA256",
    "cryptography.hazmat.primitives.kdf.hkdf": "HKDF",
}


def run(job: str, show: Callable[[str], object]) -> str:
    # Pyodide's own loop is always running, so `asyncio.run` would refuse to start.
    asyncio._set_running_loop(None)
    return run_job(job, show, Loop)


class Loop(asyncio.BaseEventLoop):
    """asyncio's loop without sockets: all there is to wait for is the next timer."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            raise Unfit("The code is waiting for something that can never happen.")
        if timeout:
            time.sleep(timeout)
        return []

    def _process_events(self, events: list[object]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        future = self.create_future()
        future.set_result(func(*args))
        return future


class SigningCodec:
    """Seals `requestState` against changes. Unlike the SDK's codec, it does not also hide it."""

    def __init__(self, keys: Sequence[bytes | str]) -> None:
        self.keys = [key.encode() if isinstance(key, str) else bytes(key) for key in keys]

    def seal(self, payload: bytes) -> str:
        return self._signed(base64.urlsafe_b64encode(payload), self.keys[0]).decode()

    def unseal(self, token: str) -> bytes:
        from mcp.server.request_state import InvalidRequestState

        sealed = token.encode()
        body = sealed.partition(b".")[0]
        if not any(hmac.compare_digest(sealed, self._signed(body, key)) for key in self.keys):
            raise InvalidRequestState("seal")
        return base64.urlsafe_b64decode(body)

    def _signed(self, body: bytes, key: bytes) -> bytes:
        return body + b"." + hmac.new(key, body, "sha256").hexdigest().encode()


class Missing(Exception):
    """Stands for each class of `cryptography` that the SDK imports."""

    def __init__(self, *args: object, **options: object) -> None:
        raise ImportError("`cryptography` cannot run in the browser.")


@cache
def prepare_mcp() -> None:
    """Import the SDK, which can be done while the learner is still typing."""
    for name, wanted in CRYPTOGRAPHY.items():
        sys.modules[name] = ModuleType(name)
        setattr(sys.modules[name], wanted, Missing)
    gc.disable()  # importing makes many objects and no garbage
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them reads every package
    with _models_built_on_first_use():
        import anyio.to_thread
        import mcp.server.request_state

        import runner.client  # noqa: F401

    gc.freeze()
    gc.enable()

    async def run_in_place(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        return function(*args)

    vars(anyio.to_thread)["run_sync"] = run_in_place
    vars(mcp.server.request_state)["AESGCMRequestStateCodec"] = SigningCodec


@contextmanager
def _models_built_on_first_use() -> Iterator[None]:
    """The SDK has some 500 models, and a job uses few. Building them all takes most of a second."""
    from pydantic import BaseModel, TypeAdapter

    deferred = {"defer_build": True}
    rebuild = vars(BaseModel)["model_rebuild"].__func__

    def rebuild_if_used(model: type[BaseModel], **options: Any) -> bool | None:
        # pydantic gives options when a model is used. The SDK gives none, to build ahead.
        return rebuild(model, **options) if options else None

    with (
        patched(BaseModel, model_config=deferred, model_rebuild=classmethod(rebuild_if_used)),
        patched(TypeAdapter, __init__=partialmethod(TypeAdapter.__init__, config=deferred)),
    ):
        yield
