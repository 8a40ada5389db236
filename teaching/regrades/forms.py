"""The forms with which staff change marks."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from django import forms
from django.http import QueryDict

from courses.forms import GuardedForm
from quizzes.dealing import lay_out
from quizzes.models import Answer
from quizzes.scores import points
from teaching.regrades.corrected_keys import Decision, Earlier


class AcceptForm(forms.Form):
    question = forms.IntegerField(min_value=0, max_value=2**62)
    part = forms.IntegerField(min_value=0, max_value=100)
    text = forms.CharField(max_length=1000)


class OverrideForm(GuardedForm, forms.Form):
    points = forms.DecimalField(
        min_value=0,
        decimal_places=2,
        required=False,
        help_text="Leave it empty to have the key mark this answer again.",
    )
    reason = forms.CharField(max_length=300, help_text="The learner sees it along with the key.")

    def __init__(self, answer: Answer, data: QueryDict | None = None) -> None:
        now = Decimal(points(answer.credit * answer.worth))
        options: dict[str, Any] = {"auto_id": f"p-%s{answer.position}", "label_suffix": ""}
        super().__init__(data, initial={"points": now}, **options)
        self.answer = answer
        self.fields["points"].label = f"Points, out of {points(answer.worth)}"

    def clean_points(self) -> Decimal | None:
        given = self.cleaned_data["points"]
        if given is not None and given > self.answer.worth:
            raise forms.ValidationError(f"This question is worth {points(self.answer.worth)}.")
        return given

    @property
    def credit(self) -> Fraction | None:
        given = self.cleaned_data["points"]
        return None if given is None else Fraction(given) / self.answer.worth


class EarlierForm:
    """What staff say of one earlier question: a published one to follow, or its own key."""

    def __init__(self, earlier: Earlier, data: QueryDict) -> None:
        version = earlier.version
        self.earlier, self.name = earlier, f"by{version.pk}"
        self.chosen = data.get(self.name, "")
        [self.answer] = lay_out([version], seed=version.pk, shuffle=False)
        self.answer.position = version.pk  # earlier questions may share a place
        values = data.getlist(f"q{version.pk}")
        self.answer.response = version.kind.read(values, self.answer.order)

    @property
    def lacks_key(self) -> bool:
        return self.chosen == "own" and not self.answer.is_complete

    @property
    def decision(self) -> Decision | None:
        shown_id = self.earlier.version.pk
        if self.chosen == "own" and self.answer.is_complete:
            return Decision(shown_id=shown_id, source_id=shown_id, own_key=self.answer.response)
        if self.chosen in [str(each.pk) for each in self.earlier.candidates]:
            return Decision(shown_id=shown_id, source_id=int(self.chosen), own_key=[])
        return None
