"""What the runner says happened. It comes from a learner's browser, so its shape is checked."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator


class Fault(BaseModel):
    text: str
    line: int | None = None  # in the learner's file


class Answer(BaseModel):
    order: int
    text: str
    milliseconds: int


class Recorded(BaseModel):
    """One HTTP request and what answered it. `order` places it among all messages."""

    order: int
    http_method: str
    host: str
    target: str
    headers: list[tuple[str, str]]
    body: str
    status: int | None = None
    reason: str = ""
    response_headers: list[tuple[str, str]] = []
    answers: list[Answer]

    @field_validator("target")
    @classmethod
    def _is_address(cls, target: str) -> str:
        urlsplit(target)  # raises ValueError
        return target


class Tested(BaseModel):
    title: str
    failure: Fault | None
    exchanges: list[Recorded] = []


class Report(BaseModel):
    error: Fault | None = None  # what ended the job early
    values: dict[str, Any] = {}  # what `vary` picked
    program: list[Recorded] = []
    sent: list[list[Recorded]] = Field(default=[], max_length=100)
    tests: list[Tested] = Field(default=[], max_length=200)
