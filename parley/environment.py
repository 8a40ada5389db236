"""Settings read from the environment. A wrong one stops start-up with a sentence that names it."""

import os
import secrets
import tempfile
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

SQLITE = "django.db.backends.sqlite3"


class SettingError(Exception):
    """An environment variable holds something that Parley cannot use."""


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def data_path() -> Path:
    return Path(text("PARLEY_DATA", "data")).expanduser().resolve()


def has_site() -> bool:
    """Ask before the settings load, since they make the files of a new one."""
    files = {"DATABASE_URL": "parley.sqlite3", "SECRET_KEY": "secret_key"}
    return all(text(name) or (data_path() / file).exists() for name, file in files.items())


def require_site() -> None:
    if not has_site():
        raise SettingError(f"There is no Parley site in {data_path()}. Check PARLEY_DATA.")


def data_folder() -> Path:
    folder = data_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SettingError(f"PARLEY_DATA: cannot make {folder}: {error.strerror}.") from None
    if not os.access(folder, os.W_OK):
        raise SettingError(f"PARLEY_DATA: cannot write to {folder}.")
    return folder


def secret_key(folder: Path) -> str:
    """Return SECRET_KEY, or else the key kept in the data folder, made on first use."""
    if key := text("SECRET_KEY"):
        return key
    path = folder / "secret_key"
    try:
        if not path.exists():
            _make_key(path)
        key = path.read_text().strip()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not text")
        raise SettingError(f"PARLEY_DATA: cannot use the secret key in {path}: {cause}.") from None
    if not key:
        raise SettingError(f"PARLEY_DATA: {path} is empty. Put the key back, or set SECRET_KEY.")
    return key


def _make_key(path: Path) -> None:
    # A link appears whole or not at all, so commands that start together agree on one key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(50))
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)


def picture(name: str) -> Path | None:
    if not (value := text(name)):
        return None
    path = Path(value).expanduser().resolve()
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".gif", ".svg"):
        raise SettingError(f"{name} must name a PNG, JPEG, GIF or SVG file.")
    if not (os.access(path, os.R_OK) and path.is_file()):
        raise SettingError(f"{name}: cannot read {path}.")
    return path


def _has_host(value: str, schemes: tuple[str, ...]) -> bool:
    try:
        parts = urlsplit(value)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def origin(name: str, example: str) -> str:
    """Return the variable's `scheme://host[:port]` as a browser would send it, or ""."""
    if not (value := text(name).lower().rstrip("/")):
        return ""
    if not _has_host(value, ("http", "https")) or set(value.partition("://")[2]) & set("/?#@ "):
        raise SettingError(f"{name} must be an address with no path, such as {example}.")
    return value.removesuffix(":443" if value.startswith("https") else ":80")


def networks(name: str, default: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(item) for item in text(name, default).replace(",", " ").split()]
    except ValueError:
        raise SettingError(f"{name} must list addresses or networks, such as 10.0.0.0/8.") from None


def database(folder: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    config: dict[str, Any]
    if not url:
        path = folder / "parley.sqlite3"
        if not path.exists():
            path.touch(mode=0o600)  # SQLite would make it readable by everyone
        config = {"ENGINE": SQLITE, "NAME": str(path)}
    elif url.startswith(("postgres:///", "postgresql:///", "sqlite:///")) or _has_host(
        url, ("postgres", "postgresql")
    ):
        config = environ.Env.db_url_config(url)
    else:
        config = {}
    if not config.get("NAME"):
        raise SettingError("DATABASE_URL must look like postgres://user:password@host/database.")
    # PostgreSQL's JIT spends four times as long compiling the report's query as running it.
    # The probes make it free the locks of a host that has vanished, within about a minute.
    session = "-c jit=off -c tcp_keepalives_idle=30 -c tcp_keepalives_interval=5"
    options: dict[str, Any] = {"connect_timeout": 5, "options": session}
    if config["ENGINE"] == SQLITE:
        config["ENGINE"] = "parley.sqlite"
        options = {
            # A writer takes the lock at BEGIN and waits its turn, instead of failing halfway.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
    return {
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        **config,
        "OPTIONS": options | config.get("OPTIONS", {}),
    }


def mail() -> dict[str, Any]:
    """Return Django's EMAIL_* settings for EMAIL_URL, or nothing when there is no mail server."""
    if not (url := text("EMAIL_URL")):
        return {}
    if not _has_host(url, ("smtp", "smtps", "smtp+tls", "smtp+ssl")):
        raise SettingError("EMAIL_URL must look like smtp+tls://user:password@host:587.")
    config: dict[str, Any] = environ.Env.email_url_config(url)
    if config.get("EMAIL_USE_SSL"):
        usual_port = 465
    elif config.get("EMAIL_USE_TLS"):
        usual_port = 587
    else:
        usual_port = 25
    return config | {"EMAIL_PORT": config["EMAIL_PORT"] or usual_port}


def _all_or_none(*names: str) -> list[str]:
    values = [text(name) for name in names]
    if any(values) and not all(values):
        raise SettingError(f"{names[values.index('')]} is missing: set all of {', '.join(names)}.")
    return values if all(values) else []


def sign_in_providers() -> dict[str, dict[str, Any]]:
    """Return allauth's settings for each outside sign-in that is set up."""
    providers: dict[str, dict[str, Any]] = {}
    if values := _all_or_none("GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"):
        client_id, secret = values
        app: dict[str, Any] = {"client_id": client_id, "secret": secret}
        providers["github"] = {"APPS": [app], "SCOPE": ["user:email"]}
        if enterprise := origin("GITHUB_URL", "https://github.example.org"):
            providers["github"]["GITHUB_URL"] = enterprise
    if values := _all_or_none("OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET", "OIDC_URL"):
        client_id, secret, url = values
        if not _has_host(url, ("http", "https")):
            raise SettingError("OIDC_URL must be an address, such as https://id.example.org.")
        app = {
            "provider_id": "sso",
            "name": text("OIDC_NAME", "single sign-on"),
            "client_id": client_id,
            "secret": secret,
            "settings": {"server_url": url.rstrip("/")},
        }
        providers["openid_connect"] = {"APPS": [app], "OAUTH_PKCE_ENABLED": True}
    return providers
