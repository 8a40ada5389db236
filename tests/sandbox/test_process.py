import json
import platform
import socket
import subprocess
import sys

from tests.harness.site import ROOT, wait_until
from tests.sandbox.fixtures import accepts

# Tries each thing before and after `confine`, on a file and sockets that the test made.
PROBE = """
import json, os, socket, subprocess, sys
from sandbox.confinement import confine
file, path, port = sys.argv[1], sys.argv[2], int(sys.argv[3])
attempts = {
    "read": lambda: open(file).read(),
    "write": lambda: open(file + ".new", "w"),
    "list": lambda: os.listdir(os.path.dirname(file)),
    "tcp": lambda: socket.socket().connect(("127.0.0.1", port)),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM),
    "unix": lambda: socket.socket(socket.AF_UNIX).connect(path),
    "run": lambda: subprocess.run([sys.executable, "-Sc", ""]),
    "chmod": lambda: os.chmod(file, 0o644),
    "touch": lambda: os.utime(file),
}
def allowed():
    for name, attempt in attempts.items():
        try:
            attempt()
            yield name
        except PermissionError:
            pass
before, gaps = list(allowed()), confine()
print(json.dumps([before, gaps, list(allowed()), dict(os.environ)]))
"""


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, text=True, timeout=60, **options)


def test_a_confined_process_can_do_only_what_it_reports(tmp_path, sandbox_socket):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        places = secret, sandbox_socket, listener.getsockname()[1]
        probe = python("-c", PROBE, *places, env={"SECRET_KEY": "x"}, stdout=subprocess.PIPE)
    before, gaps, after, environment = json.loads(probe.stdout)

    abilities = {
        "opening files": ["read", "write", "list"],
        "making connections": ["tcp", "udp", "unix", "run", "chmod", "touch"],
    }
    assert before == [name for names in abilities.values() for name in names]
    assert set(after) <= {name for gap in gaps for name in abilities[gap]}
    assert environment == {}
    if sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64"):
        assert "making connections" not in gaps


def test_the_socket_is_private(sandbox_socket):
    assert sandbox_socket.stat().st_mode & 0o777 == 0o600


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = python("-m", "sandbox", "--port", port, capture_output=True)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert line.startswith(f"The sandbox cannot listen on 127.0.0.1:{port}")


def test_the_sandbox_ends_when_its_parent_is_killed(sandbox_socket):
    path = sandbox_socket.with_name("orphan.sock")
    child = [sys.executable, "-m", "sandbox", "--socket", str(path), "--exit-with-parent"]
    code = f"import subprocess; subprocess.run({child})"
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as parent:
        wait_until(lambda: accepts(path))
        parent.kill()
    assert wait_until(lambda: not accepts(path), 10)
