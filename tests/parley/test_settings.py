from pathlib import Path

import pytest

from parley import environment
from tests.harness.site import Site


def read_everything(folder):
    environment.origin("PARLEY_URL", "https://learn.example.org")
    environment.networks("PARLEY_PROXIES", "")
    environment.database(folder)
    environment.mail()
    environment.picture("PARLEY_LOGO")
    environment.sign_in_providers()


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("PARLEY_URL", "learn.example.org", "PARLEY_URL"),
        ("PARLEY_URL", "https://example.org/parley", "PARLEY_URL"),
        ("PARLEY_URL", "https://example.org:port", "PARLEY_URL"),
        ("PARLEY_URL", "https://[", "PARLEY_URL"),
        ("PARLEY_LOGO", "missing.png", "PARLEY_LOGO: cannot read"),
        ("PARLEY_LOGO", __file__, "PARLEY_LOGO must name a PNG"),
        ("PARLEY_PROXIES", "proxy.example", "PARLEY_PROXIES"),
        ("DATABASE_URL", "mysql://me:hunter2@db/parley", "DATABASE_URL"),
        ("DATABASE_URL", "postgres://me:hunter2@db", "DATABASE_URL"),
        ("DATABASE_URL", "postgres://me:hunter2@db:x/parley", "DATABASE_URL"),
        ("EMAIL_URL", "me:hunter2@mail.example.org", "EMAIL_URL"),
        ("OIDC_CLIENT_ID", "parley", "OIDC_CLIENT_SECRET"),
        ("GITHUB_CLIENT_SECRET", "hunter2", "GITHUB_CLIENT_ID"),
    ],
)
def test_a_wrong_setting_is_named_and_not_repeated(monkeypatch, tmp_path, name, value, named):
    monkeypatch.setenv(name, value)
    with pytest.raises(environment.SettingError, match=named) as error:
        read_everything(tmp_path)
    assert "hunter2" not in str(error.value)


def test_the_public_address_is_read_as_a_browser_would_send_it(monkeypatch):
    monkeypatch.setenv("PARLEY_URL", " HTTPS://Learn.Example.org:443/ ")
    assert environment.origin("PARLEY_URL", "") == "https://learn.example.org"


def test_the_generated_key_is_private_and_kept(tmp_path):
    assert environment.secret_key(tmp_path) == environment.secret_key(tmp_path)
    assert [(f.name, f.stat().st_mode & 0o77) for f in tmp_path.iterdir()] == [("secret_key", 0)]


@pytest.mark.parametrize(
    "env", [{"PARLEY_URL": "nonsense"}, {"DATABASE_URL": "sqlite:////no/such/folder/db"}]
)
def test_a_wrong_setting_stops_start_up_with_one_line(tmp_path, env):
    site = Site(tmp_path / "data", **env)
    done = site.run("serve", "--port", site.port, check=False)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert next(iter(env)) in line


def test_an_https_address_is_all_that_production_needs(tmp_path):
    site = Site(tmp_path / "data", PARLEY_URL="https://learn.example.org")
    assert "no issues (0 silenced)" in site.run("check", "--deploy").stdout


@pytest.mark.parametrize("spoil", [Path.mkdir, Path.touch, lambda path: path.write_bytes(b"\xff")])
def test_a_key_file_that_cannot_be_used_is_named(tmp_path, spoil):
    spoil(tmp_path / "secret_key")
    with pytest.raises(environment.SettingError, match=f"{tmp_path}/secret_key"):
        environment.secret_key(tmp_path)
