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

# Each kind of system call that is refused, with its numbers on x86-64 and on ARM64.
DENIED_CALLS = {
    "socket, connect, io_uring_setup": ([41, 42, 425], [198, 203, 425]),
    "execve": ([59, 322], [221, 281]),
    "chmod": ([90, 91, 268, 452], [52, 53, 452]),
    "chown": ([92, 93, 94, 260], [54, 55]),
    "utime": ([132, 235, 261, 280], [88]),
    "setxattr": ([188, 189, 190, 463], [5, 6, 7, 463]),
    "removexattr": ([197, 198, 199, 466], [14, 15, 16, 466]),
}
# Each machine's AUDIT_ARCH, and its column above.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}


def confine(writable: Path | None = None) -> list[str]:
    """Confine this process, and return what the system could not take from it.

    Call it before any thread starts: the kernel restricts the caller and its later threads.
    """
    os.environ.clear()
    for kind, limit in LIMITS.items():
        # A refusal means a lower limit already holds or, on macOS, that there is no such limit.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
    closed = {"opening files": _close_files(writable), "making connections": _deny_calls()}
    return [ability for ability, done in closed.items() if not done]


def _close_files(writable: Path | None) -> bool:
    """Leave only Python's libraries readable, for late imports, and at most one folder writable."""
    if sys.platform != "linux":
        return False
    from py_landlock import Landlock, LandlockError

    paths = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    try:
        rules = Landlock(strict=False).allow_read(*(p for p in paths if Path(p).exists()))
        if writable:
            rules.allow_read_write(writable)
        rules.apply()
    except LandlockError:
        return False
    return True


def _deny_calls() -> bool:
    """Use seccomp for what Landlock lets through, such as UDP, Unix sockets and `chmod`."""
    if sys.platform != "linux" or platform.machine() not in MACHINES or sys.maxsize < 2**32:
        return False
    architecture, column = MACHINES[platform.machine()]
    calls = [call for numbers in DENIED_CALLS.values() for call in numbers[column]]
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
