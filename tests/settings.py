"""Parley's settings, with a data folder of their own and cheap passwords."""

import atexit
import os
import shutil
import tempfile

os.environ["PARLEY_DATA"] = tempfile.mkdtemp(prefix="parley-test-")

from parley.settings import *  # noqa: F403
from parley.settings import DATA_DIR, DATABASES

atexit.register(shutil.rmtree, DATA_DIR, ignore_errors=True)

CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
# A job runs as it is enqueued. Tests that start a real site get the real queue.
TASKS = {"default": {"BACKEND": "django_tasks.backends.immediate.ImmediateBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # no scan of every static file for each test client

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if "sqlite" in _database["ENGINE"]:
    # A file, unlike a database in memory, lets threads race as they do on a real site.
    _database["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"test_parley_{os.getpid()}"}
