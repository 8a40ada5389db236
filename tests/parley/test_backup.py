import json
import threading
import zipfile

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.models import User
from authoring.models import WorkingCopy
from courses.assets import store_asset
from courses.models import Completion
from parley import backup
from tests.factories import make_course, make_lesson, make_user, quiz
from tests.harness.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def everything():
    return {model: list(model.objects.order_by("pk").values()) for model in apps.get_models()}


def empty_the_site():
    call_command("flush", interactive=False)


@pytest.fixture
def lesson():
    course, zoe = make_course(topics={"Basics": 1.5}), make_user("zoe", name='Zoë "学生"\n')
    lesson = make_lesson(course, body=quiz(2))
    store_asset(course, "a.png", bytes(range(256)))
    Completion.objects.create(learner=zoe, lesson=lesson)
    WorkingCopy.objects.create(lesson=lesson, author=zoe, base=lesson.published, source="Draft")
    return lesson


@pytest.fixture
def file(lesson, tmp_path):
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_restore_brings_back_every_row_and_new_ones_can_follow(file):
    before = everything()
    empty_the_site()
    call_command("restore", file)
    assert everything() == before
    make_lesson(make_course("another"))
    assert file.stat().st_mode & 0o77 == 0


def test_a_backup_from_sqlite_restores_into_this_database(prepared_site, tmp_path):
    prepared_site.run("backup", tmp_path / "backup.zip")
    call_command("restore", tmp_path / "backup.zip")
    call_command("export", "mcp", tmp_path / "restored")
    prepared_site.run("export", "mcp", tmp_path / "original")

    def files(folder):
        return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    assert files(tmp_path / "restored") == files(tmp_path / "original") != {}


def test_a_backup_is_one_moment_and_does_not_hold_up_learners(lesson, tmp_path, monkeypatch):
    def learn(number):
        Completion.objects.create(learner=make_user(f"late{number}"), lesson=lesson)
        connection.close()

    def write_table_then_learn(archive, model, write=backup._write_table):
        written = write(archive, model)
        learner = threading.Thread(target=learn, args=[len(archive.namelist())])
        learner.start()
        learner.join()
        return written

    monkeypatch.setattr(backup, "_write_table", write_table_then_learn)
    call_command("backup", tmp_path / "backup.zip")
    assert Completion.objects.count() > 10
    empty_the_site()
    call_command("restore", tmp_path / "backup.zip")
    assert (User.objects.count(), Completion.objects.count()) == (1, 1)


def test_a_site_that_holds_data_is_left_alone(file):
    make_user("newer")
    before = everything()
    with pytest.raises(CommandError, match="holds accounts or courses"):
        call_command("restore", file)
    assert everything() == before


def test_a_damaged_backup_is_refused_or_else_loses_nothing(file):
    good, before = file.read_bytes(), everything()
    empty_the_site()

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(good) - 1), st.integers(1, 255), st.booleans())
    def check(place, change, cut):
        file.write_bytes(
            good[:place] + bytes([good[place] ^ change]) + good[place + 1 :] * (not cut)
        )
        try:
            call_command("restore", file)
        except CommandError as error:
            assert "damaged" in str(error)  # noqa: PT017
            assert not User.objects.exists()
        else:  # the byte was one that a zip does not depend on
            assert everything() == before
            empty_the_site()

    check()


def rewrite_manifest(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


def test_a_backup_from_an_older_version_is_restored_and_brought_up_to_date(file):
    def make_older(manifest):
        """As if from before the teaching app, and before allauth's last change to a table."""
        leaves = dict(manifest["migrations"]) | {"socialaccount": "0005_socialtoken_nullable_app"}
        manifest["migrations"] = [leaf for leaf in leaves.items() if leaf[0] != "teaching"]
        manifest["tables"] = {n: t for n, t in manifest["tables"].items() if "teaching_" not in n}

    before = everything()
    rewrite_manifest(file, make_older)
    empty_the_site()
    call_command("restore", file)
    assert everything() == before
    call_command("migrate", check_unapplied=True)


def test_a_backup_from_a_newer_version_is_refused(file):
    rewrite_manifest(file, lambda manifest: manifest["migrations"].append(["courses", "9999"]))
    with pytest.raises(CommandError, match="newer Parley"):
        call_command("restore", file)


def test_a_backup_does_not_replace_some_other_file(tmp_path):
    (tmp_path / "notes.txt").write_text("Keep me")
    with pytest.raises(CommandError, match="is not a backup"):
        call_command("backup", tmp_path / "notes.txt")
    with pytest.raises(CommandError, match="No such file"):
        call_command("backup", tmp_path / "missing" / "backup.zip")
    assert (tmp_path / "notes.txt").read_text() == "Keep me"


def test_a_backup_does_not_replace_some_other_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "Keep me")
    with pytest.raises(CommandError, match="is not a backup"):
        call_command("backup", tmp_path / "photos.zip")
    assert zipfile.Path(tmp_path / "photos.zip", "cat.jpg").read_text() == "Keep me"


def test_a_backup_replaces_only_one_of_the_same_site(file, tmp_path):
    make_user("newer")
    call_command("backup", file)
    good = file.read_bytes()
    empty_the_site()
    make_lesson(make_course())
    with pytest.raises(CommandError, match="a backup of another site"):
        call_command("backup", file)
    assert file.read_bytes() == good

    empty_the_site()
    call_command("restore", file)
    assert User.objects.count() == 2
    call_command("backup", file)  # a restored site is the same site


@pytest.mark.parametrize("command", ["backup out", "export mcp out", "report mcp"])
def test_a_command_that_only_reads_makes_no_site(tmp_path, command):
    site = Site(tmp_path / "unused", PARLEY_DATA=str(tmp_path / "mistyped"))
    done = site.run(*command.split(), check=False)
    assert done.returncode == 1
    assert done.stderr == f"There is no Parley site in {tmp_path}/mistyped. Check PARLEY_DATA.\n"
    assert list(tmp_path.iterdir()) == [site.data]


def test_a_dry_run_makes_no_site(tmp_path):
    site = Site(tmp_path / "data")
    (tmp_path / "a.md").write_text("# A")
    assert "Added lesson a.md" in site.run("import", "a.md", "--dry-run").stdout
    assert list(site.data.iterdir()) == []


def test_an_empty_database_is_not_backed_up_and_help_makes_no_site(tmp_path):
    site = Site(tmp_path / "data")
    site.run("backup", "--help")
    assert list(site.data.iterdir()) == []
    site.run("check")
    assert "no Parley site" in site.run("backup", "out", check=False).stderr
    assert not (tmp_path / "out").exists()
