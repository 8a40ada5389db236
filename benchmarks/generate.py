"""A made-up course: lessons of about 900 words, with code, a table, a playground and a quiz."""

import random

PROSE = """a client sends each request with its capabilities and the server answers with a result or
an error that names what is missing so both sides can fall back to the core protocol"""
EXTRAS = """\
```json
{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "add", "arguments": {}}}
```

| Side | Sends | Expects |
| --- | --- | --- |
| Client | `tools/call` | a result |
| Server | a result | nothing |

> [!NOTE]
> Both sides declare what they can do.

```playground
call: add
```
"""


def _sentence(chance, words):
    return " ".join(chance.choices(PROSE.split(), k=words)).capitalize()


def _quiz(chance, questions):
    return "".join(
        f"\n<quiz>\n{number}: {_sentence(chance, 14)}?\n- [x] Right: {_sentence(chance, 6)}\n"
        + "".join(f"- [ ] Wrong {n}: {_sentence(chance, 6)}\n> Not so.\n" for n in range(3))
        + f"\n{_sentence(chance, 25)}.\n</quiz>\n"
        for number in range(1, questions + 1)
    )


def write_course(folder, lessons):
    """Write `lessons` files in modules of ten. The last is a timed exam."""
    chance = random.Random(0)
    folder.mkdir(parents=True)
    (folder / "course.yml").write_text("title: Bench\naccess: public\ntopics: {A: 50, B: 50}\n")
    for number in range(1, lessons + 1):
        if number == lessons:
            text = "---\ntopic: A\nquiz: {minutes: 60, draw: 20}\n---\n# Exam\n" + _quiz(chance, 60)
        else:
            text = f"---\ntopic: {'AB'[number % 2]}\n---\n# Lesson {number}\n\n"
            for part in range(1, 7):
                paragraphs = "".join(f"{_sentence(chance, 50)}.\n\n" for _ in range(3))
                text += f"## Part {part}\n\n{paragraphs}"
            text += EXTRAS + _quiz(chance, 5)
        module = folder / f"module-{(number + 9) // 10}"
        module.mkdir(exist_ok=True)
        (module / f"lesson-{number}.md").write_text(text)
