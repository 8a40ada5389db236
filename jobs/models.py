import time
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

REPORT_SECONDS = 1


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(finished_at=None)


class Job(models.Model):
    """What someone asked for, and how far it has come. The queue's own row only names this one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    title = models.TextField()
    subject = models.TextField(blank=True, help_text="Only one job at a time may work on it.")
    arguments = models.JSONField(default=dict)
    next_url = models.TextField(help_text="Where the user goes after it. {job} is its id.")
    back_url = models.TextField(help_text="Where they can start it again.")
    if_broken = models.TextField(help_text="What to tell them if it ends in an error.")
    task_id = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    notes = models.JSONField(default=dict, help_text="What a second run must know of the first.")
    step = models.TextField(blank=True, help_text="Empty while it waits in the queue.")
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)

    finished_at = models.DateTimeField(null=True, blank=True)
    failed = models.BooleanField(default=False)
    outcome = models.TextField(blank=True)

    objects = JobQuerySet.as_manager()

    _reported_at = 0.0

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["subject"],
                condition=Q(finished_at=None) & ~Q(subject=""),
                name="one_job_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:job", args=[self.pk])

    def report(self, step: str, done: int = 0, total: int = 0) -> None:
        """Call it as often as you like, between transactions."""
        if step != self.step or time.monotonic() - self._reported_at >= REPORT_SECONDS:
            self.step, self.done, self.total = step, done, total
            self.save(update_fields=["step", "done", "total"])
            self._reported_at = time.monotonic()

    def note(self, **notes: object) -> None:
        """Call it in the transaction that does what must not be done twice."""
        self.notes |= notes
        self.save(update_fields=["notes"])

    def finish(self, outcome: str, *, failed: bool = False) -> None:
        self.finished_at, self.outcome, self.failed = timezone.now(), outcome, failed
        self.save(update_fields=["finished_at", "outcome", "failed"])


class UploadPart(models.Model):
    """A piece of the file that a job works on. One row for all of it would take long to write."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="upload_parts")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of the upload for {self.job}"
