"""Settings for a real site that is short of patience, and has views that show what it did."""

from parley.settings import *  # noqa: F403

CLIENT_TIMEOUT = 5
ROOT_URLCONF = "tests.parley.probe_views"
