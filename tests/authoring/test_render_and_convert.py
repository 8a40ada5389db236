import pytest
from django.core.management import CommandError, call_command

QUESTION = "<quiz>\nWhich?\n- [{}] Zulu\n> ZEBRA\n- [{}] Alpha\n\nZEBRA\n</quiz>\n"


def test_render_prints_the_same_whichever_choice_is_right(tmp_path, capsys):
    printed = []
    for marks in ("x ", " x"):
        (tmp_path / "a.md").write_text(QUESTION.format(*marks) + "<quiz>\nA [[ZEBRA]]\n</quiz>")
        call_command("render", tmp_path / "a.md")
        printed.append(capsys.readouterr().out)

    assert printed[0] == printed[1]
    assert printed[0].index("Alpha") < printed[0].index("Zulu")
    assert "ZEBRA" not in printed[0]


def test_render_writes_a_folders_good_lessons_and_names_the_faulty(tmp_path, capsys):
    (tmp_path / "in/part").mkdir(parents=True)
    (tmp_path / "in/part/1.2 good.md").write_text("*Fine*")
    (tmp_path / "in/bad.md").write_text("Text\n\n<quiz>")
    (tmp_path / "in/latin.md").write_bytes(b"a\ncaf\xe9")

    with pytest.raises(CommandError, match="2 of 3"):
        call_command("render", tmp_path / "in", "--out", tmp_path / "out")

    (written,) = (tmp_path / "out").rglob("*.html")
    assert written == tmp_path / "out/part/1.2 good.html"
    assert written.read_text() == "<p><em>Fine</em></p>\n"
    errors = capsys.readouterr().err
    assert "bad.md:3: This <quiz> is never closed" in errors
    assert "latin.md:2: This file is not UTF-8" in errors


def test_render_refuses_a_playground_block_that_import_would(tmp_path):
    (tmp_path / "a.md").write_text("```playground\ncall: [\n```\n")

    with pytest.raises(CommandError, match="1 of 1"):
        call_command("render", tmp_path / "a.md")


def test_render_asks_where_a_folder_should_go(tmp_path):
    with pytest.raises(CommandError, match="--out"):
        call_command("render", tmp_path)


@pytest.mark.parametrize("command", ["render", "convert"])
def test_a_missing_file_is_named(command, tmp_path):
    with pytest.raises(CommandError, match=r"gone\.md: No such file"):
        call_command(command, tmp_path / "gone.md")


def test_convert_prints_questions_and_reports_what_it_skipped(tmp_path, capsys):
    (tmp_path / "a.gift").write_text("Sure? {T}\n\nDiscuss. {}")

    call_command("convert", tmp_path / "a.gift")

    out, err = capsys.readouterr()
    assert out == "<quiz>\nSure?\n- [x] True\n- [ ] False\n</quiz>\n"
    assert "a.gift:3: Question 2 was skipped. Parley does not read “essay” questions" in err


def test_convert_fails_when_nothing_comes_of_it(tmp_path):
    (tmp_path / "a.gift").write_text("Discuss. {}")

    with pytest.raises(CommandError, match="none of its questions"):
        call_command("convert", tmp_path / "a.gift")
