"""Times as staff type them: on the clocks of a class's zone."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError

YEARS = range(2000, 2100)
FORMAT = "%Y-%m-%dT%H:%M"


class ClockField(forms.Field):
    """Gives a naive time, since the same form may change the zone."""

    def __init__(self, label: str, moment: datetime | None, zone: ZoneInfo) -> None:
        self.moment, self.zone = moment, zone
        limits = {"min": f"{YEARS[0]}-01-01T00:00", "max": f"{YEARS[-1]}-12-31T23:59"}
        super().__init__(
            label=label,
            required=False,
            initial=moment.astimezone(zone).strftime(FORMAT) if moment else "",
            widget=forms.TextInput({"type": "datetime-local", **limits}),
        )

    def to_python(self, value: Any) -> datetime | None:
        if not (text := (value or "").strip()):
            return None
        try:
            clock = datetime.strptime(text.replace(" ", "T"), FORMAT)  # noqa: DTZ007
        except ValueError:
            raise ValidationError(
                "Write the date and the time, such as 2027-03-01 09:00."
            ) from None
        if clock.year not in YEARS:
            raise ValidationError(f"The year is {clock.year}. Write it in full, such as 2027.")
        return clock

    def instant(self, clock: datetime | None, zone: ZoneInfo) -> datetime | None:
        """Of a time that the clocks show twice, the first. One left alone keeps its instant."""
        if clock is None:
            return None
        if zone == self.zone and clock.strftime(FORMAT) == self.initial:
            return self.moment
        moment = clock.replace(tzinfo=zone).astimezone(UTC)
        if moment.astimezone(zone).replace(tzinfo=None) != clock:
            raise ValidationError(f"The clocks in {zone} skip that time. Choose another.")
        return moment
