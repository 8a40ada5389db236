"""How long a learner waits for an exercise: an MCP server, with a goal and a test."""

import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

from tests.harness.chromium import chromium_on_path
from tests.harness.site import ROOT

FOLDER = ROOT / "docs/examples/exercises"
SERVER = (FOLDER / "code/solution.py").read_text(encoding="utf-8")

# The code is put in without typing, which would give Python a head start.
CHECK = """async (code) => {
  const exercise = document.querySelector("parley-exercise");
  exercise.querySelector("[name=code]").value = code;
  const began = performance.now();
  await exercise.check();
  if (!exercise.textContent.includes("You solved the lab")) throw new Error(exercise.innerText);
  return (performance.now() - began) / 1000;
}"""
DOWNLOADED = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => /runtime|exercise/.test(name))
  .reduce((sum, entry) => sum + entry.transferSize, 0) / 1e6"""


def exercise(stage):
    stage.site.run("import", FOLDER, "--course", "exercises", "--access", "public")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:

        def visit(checks):
            """A browser of its own each time, so that only the cache on disk is kept."""
            start = playwright.chromium.launch_persistent_context
            with start(profile, executable_path=chromium_on_path()) as browser:
                page = browser.new_page()
                page.goto(f"{stage.site.url}/courses/exercises/server/")
                first = page.evaluate(CHECK, SERVER)
                size = page.evaluate(DOWNLOADED)
                return first, size, [page.evaluate(CHECK, SERVER) for _ in range(checks)]

        first, size, further = visit(checks=9)
        visits = [visit(checks=0) for _ in range(3)]
    later = median(seconds for seconds, _, _ in visits)
    again = max(downloaded for _, downloaded, _ in visits)
    sizes = f"{size:.1f} MB, then {again:.2f} MB"
    yield "Exercise: download", sizes, "12 MB once", size <= 12 and again < 0.1
    yield "Exercise: first result", f"{first:.1f} s", "4 s", first <= 4
    yield "Exercise: first result on a later visit", f"{later:.1f} s", "2 s", later <= 2
    yield (
        "Exercise: each further check",
        f"{median(further):.2f} s",
        "0.3 s",
        median(further) <= 0.3,
    )
