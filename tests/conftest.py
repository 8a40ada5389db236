import os

import pytest
from django.core.cache import cache
from hypothesis import HealthCheck, settings

from runtime.fetch import fetch
from tests.harness.site import Site

pytest_plugins = [
    "tests.factories",
    "tests.harness.browser",
    "tests.harness.live_requests",
    "tests.sandbox.fixtures",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_addoption(parser):
    parser.addoption(
        "--database-only", action="store_true", help="only tests that use the database"
    )


def pytest_collection_modifyitems(config, items):
    def uses_database(item):
        fixtures = {"db", "transactional_db", "live_server"}
        return item.get_closest_marker("django_db") or fixtures & set(item.fixturenames)

    if config.getoption("--database-only"):
        items[:] = filter(uses_database, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"No test may be skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def _runtime():
    """Python for the browser. `make test` has fetched it already."""
    fetch()


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    cache.clear()


@pytest.fixture(scope="session")
def prepared_site(tmp_path_factory):
    """A stopped site to copy, so that each test need not migrate and import."""
    with Site(tmp_path_factory.mktemp("prepared") / "data") as first:
        return first


@pytest.fixture
def new_site(prepared_site, tmp_path):
    """`new_site(**environment)` gives a site on SQLite with the bundled course, not yet started."""
    sites = []

    def make(**env):
        sites.append(prepared_site.copy(tmp_path / f"site{len(sites)}", **env))
        return sites[-1]

    yield make
    for made in sites:
        made.stop()


@pytest.fixture
def site(new_site):
    return new_site().start()
