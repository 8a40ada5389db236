import re

import pytest

from tests.harness.site import Site
from tests.harness.visitor import Visitor

pytestmark = pytest.mark.slow


def test_the_first_start_on_a_new_folder_serves_its_styles_and_scripts(tmp_path):
    site = Site(tmp_path / "data", PARLEY_CONTENT=str(tmp_path / "none"))
    (tmp_path / "none").mkdir()
    with site, Visitor(site.url) as visitor:
        files = re.findall(r'"(/static/[^"]+)"', visitor.get("/").text)
        assert {visitor.get(file).status_code for file in files} == {200}
