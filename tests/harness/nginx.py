"""A real nginx, with a certificate made for the test."""

import ssl
import subprocess
from contextlib import contextmanager

from tests.harness.site import is_listening, wait_until


@contextmanager
def running_nginx(folder, port, config):
    """`config` finds its certificate in `folder`. Yields a TLS context that trusts it."""
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths} {config} }}"
    )
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=parley -keyout privkey.pem "
        "-out fullchain.pem -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(
        ["/usr/sbin/nginx", "-e", "stderr", "-c", folder / "nginx.conf"]
    ) as proxy:
        try:
            wait_until(lambda: is_listening(port), 10)
            yield ssl.create_default_context(cafile=folder / "fullchain.pem")
        finally:
            proxy.terminate()
