import pytest
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from tests.teaching.conftest import blue, red, teach, tutor  # noqa: F401


@pytest.fixture
def work(settings, monkeypatch, db):
    """Makes all work long and the queue real. `work()` runs what was queued last, even again."""
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    monkeypatch.setattr("jobs.running.PATIENCE", 0)
    monkeypatch.setattr("jobs.running.PART_BYTES", 100)
    monkeypatch.setattr("teaching.views.regrades.FEW_ANSWERS", 0)
    monkeypatch.setattr("authoring.uploads.LITTLE_TEXT", 0)
    monkeypatch.setattr("courses.pacing.TARGET", 0)  # the smallest batches

    def run():
        queued = DBTaskResult.objects.latest("enqueued_at")
        import_string(queued.task_path).call(*queued.args_kwargs["args"])

    return run


@pytest.fixture
def interrupt(monkeypatch):
    """`interrupt(module, name, n, action)` calls `action` before the nth call of that function."""

    def arrange(module, name, nth, action):
        real, calls = getattr(module, name), []

        def counted(*arguments, **options):
            calls.append(name)
            if len(calls) == nth:
                action()
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, counted)

    return arrange
