"""The workbench's "Your server": an exercise with nothing to solve."""

from functools import cache
from pathlib import Path

from playground.exercises.blocks import Block

ID = "your-server"


@cache
def your_server() -> Block:
    return Block(
        id=ID,
        title="Your server",
        file="server.py",
        starter=Path(__file__).with_name("server_template.py").read_text(encoding="utf-8"),
        servers=("server.py",),
        request={"call": "say", "arguments": {"text": "hello"}, "client": ["com.example/loud"]},
    )
