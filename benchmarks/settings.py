"""Parley's own settings, plus the bare page."""

from parley.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.bare"
