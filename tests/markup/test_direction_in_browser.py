"""An Arabic lesson and an English one, on pages that run either way."""

import pytest

from tests.factories import make_lesson
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll

ARABIC = """\
MCP بروتوكول يربط النماذج بالأدوات، ويستدعيها بـ `tools/call()`.

- stdio وسيلة نقل
- C++

| Method | المعنى |
| --- | --- |
| `ping` | فحص الاتصال |

> [!TIP]
> JSON هو صيغة الرسائل.

```python
print("مرحبا")
```

This paragraph is in English.

<quiz>
Python لغة من أي نوع؟
- [x] لغة برمجة
- [ ] C#
</quiz>
"""


def direction(page, selector):
    return page.locator(f"article {selector}").first.evaluate("e => getComputedStyle(e).direction")


@pytest.mark.parametrize("reader", ["en", "ar"])
def test_text_runs_by_its_script_and_code_left_to_right(live_server, page, course, reader):
    page.set_extra_http_headers({"Accept-Language": reader})
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(make_lesson(course, body=ARABIC, front="lang: ar").get_absolute_url())

    assert page.locator("html").get_attribute("lang") == reader
    assert page.locator("article").get_attribute("lang") == "ar"
    for selector in "p", "li", "table", ".callout", "legend p", ".choice":
        assert direction(page, selector) == "rtl", selector
    for selector in "p code", "pre", "p:has-text('in English')":
        assert direction(page, selector) == "ltr", selector
    assert_no_sideways_scroll(page)
    assert_accessible(page)

    page.goto(make_lesson(course, "Plain", body="Plain English.").get_absolute_url())
    assert direction(page, "p") == "ltr"
