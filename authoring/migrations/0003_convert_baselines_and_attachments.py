from posixpath import basename
from urllib.parse import unquote

from django.db import migrations

from formats.paths import could_be_bank


def convert_baselines(apps, schema_editor):
    """Lessons that came as single files get a baseline of their own, apart from the folder's."""
    Baseline = apps.get_model("authoring", "Baseline")
    singles = {}
    for row in Baseline.objects.order_by("pk"):
        lessons = []
        for key, lesson in row.state["lessons"]:
            lesson["attachments"] = [p for p in lesson["attachments"] if not could_be_bank(p)]
            if lesson.pop("alone", False):
                singles.setdefault(row.course_id, {})[key] = lesson
            else:
                lessons.append([key, lesson])
        row.state["lessons"] = lessons
        row.save()
    for course, lessons in singles.items():
        state = {"settings": {}, "modules": [], "lessons": list(lessons.items()), "assets": {}}
        Baseline.objects.create(
            course_id=course, name="single", sender="command", state=state, files={}
        )


def detach_possible_banks(apps, schema_editor):
    """The files stay with the course. Learners get only those that a lesson links to."""
    assets = apps.get_model("courses", "Asset").objects
    # The courses app moves the bytes in a migration of its own, which may or may not have run.
    field = "data" if hasattr(assets.model, "data") else "bytes__data"
    for lesson in apps.get_model("courses", "Lesson").objects.all():
        attached = assets.filter(course=lesson.course_id, path__in=lesson.attachments)
        doubtful = [
            path
            for path, data in attached.values_list("path", field)
            if could_be_bank(path, bytes(data))
        ]
        if not doubtful:
            continue
        lesson.attachments = [path for path in lesson.attachments if path not in doubtful]
        lesson.save(update_fields=["attachments"])
        text = unquote(lesson.published.source) if lesson.published else ""
        lesson.asset_uses.filter(path__in=[p for p in doubtful if basename(p) not in text]).delete()
        # A name in the text may be no link. The next start renders the lesson, and finds out.
        lesson.revisions.filter(pk=lesson.published_id).update(renderer_version=0)


class Migration(migrations.Migration):
    dependencies = [("authoring", "0002_copies_and_removed_assets")]

    operations = [
        migrations.RunPython(convert_baselines, migrations.RunPython.noop),
        migrations.RunPython(detach_possible_banks, migrations.RunPython.noop),
    ]
