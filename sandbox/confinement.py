"""What the sandbox gives up, for good, once it has imported its code and bound its socket."""

import contextlib
import ctypes
import errno
import os
import platform
import resource
import struct
import sys
import sysconfig
from pathlib import Path

LIMITS = {resource.RLIMIT_AS: 2**30, resource.RLIMIT_NOFILE: 4096, resource.RLIMIT_CORE: 0}

# Per machine: its AUDIT_ARCH, then socket, connect, execve, execveat and io_uring_setup.
DENIED_CALLS = {
    "x86_64": (0xC000003E, [41, 42, 59, 322, 425]),
    "aarch64": (0xC00000B7, [198, 203, 221, 281, 425]),
}


def confine() -> list[str]:
    """Confine this process, and return what the system could not take from it.

    Call it before any thread starts: the kernel restricts the caller and its later threads.
    """
    os.environ.clear()
    for kind, limit in LIMITS.items():
        # A refusal means a lower limit already holds or, on macOS, that there is no such limit.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
    closed = {"opening files": _close_files(), "making connections": _close_sockets()}
    return [ability for ability, done in closed.items() if not done]


def _close_files() -> bool:
    """Leave only Python's libraries readable, for late imports, and nothing writable."""
    if sys.platform != "linux":
        return False
    from py_landlock import Landlock, LandlockError

    paths = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    try:
        Landlock(strict=False).allow_read(*(p for p in paths if Path(p).exists())).apply()
    except LandlockError:
        return False
    return True


def _close_sockets() -> bool:
    """Refuse new sockets and programs with seccomp: Landlock lets UDP and Unix sockets through."""
    if sys.platform != "linux" or platform.machine() not in DENIED_CALLS or sys.maxsize < 2**32:
        return False
    architecture, calls = DENIED_CALLS[platform.machine()]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    deny, allow = (answer, 0, 0, 0x50000 | errno.EPERM), (answer, 0, 0, 0x7FFF0000)
    # A step is (operation, steps to skip if true, steps to skip if false, operand).
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, architecture), deny]
    steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 0x40000000), deny]  # the x32 numbering
    for call in calls:
        steps += [(if_equal, 0, 1, call), deny]
    steps.append(allow)

    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    set_no_new_privs, set_seccomp, filter_mode = 38, 22, 2
    return not (
        prctl(set_no_new_privs, word(1), word(0), word(0), word(0))
        or prctl(set_seccomp, word(filter_mode), program)
    )
