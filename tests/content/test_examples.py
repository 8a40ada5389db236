"""A Python example names its file on its first line. A `text` block after it is what it prints."""

import subprocess
import sys
from itertools import zip_longest

import anyio
import pytest
from mcp import Client

from tests.content.course import LESSONS
from tests.harness.site import free_port, is_listening, wait_until

CODE = [block for lesson in LESSONS.values() for block in lesson.code]
EXAMPLES = {
    block.text.splitlines()[0].removeprefix("# "): (
        block.text,
        following.text if following and following.info == "text" else "",
    )
    for block, following in zip_longest(CODE, CODE[1:])
    if block.info == "python"
}


@pytest.fixture
def folder(tmp_path):
    for name, (source, _) in EXAMPLES.items():
        (tmp_path / name).write_text(source)
    return tmp_path


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_prints_what_its_lesson_says(folder, name):
    command = [sys.executable, "-W", "error", name]

    run = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, timeout=60)

    assert run.returncode == 0, run.stderr
    assert run.stdout.strip() == EXAMPLES[name][1].strip()


def test_web_example_serves_the_shelf_over_http(folder):
    port = free_port()

    async def browse():
        async with Client(f"http://127.0.0.1:{port}/mcp") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            book = await client.read_resource("shelf://books/b1")
            prompt = await client.get_prompt("recommend", {"mood": "curious"})
        assert list(tools["borrow"].input_schema["properties"]) == ["book_id"]
        assert book.contents[0].text == "Middlemarch"
        assert "curious" in prompt.messages[0].content.text

    command = [sys.executable, "-m", "uvicorn", "web:app", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder) as server:
        try:
            wait_until(lambda: is_listening(port))
            anyio.run(browse)
        finally:
            server.terminate()
