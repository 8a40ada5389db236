from fractions import Fraction

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from quizzes.scores import percent, points

register = template.Library()


@register.filter
def percentage(value: Fraction | None) -> str:
    if value is None:
        return "–"
    return _("%(percent)s%%") % {"percent": number_format(percent(value))}


register.filter("number", points)


@register.filter
def exact(score: float) -> Fraction:
    """A standing keeps scores as floats, and 0.29 rounded down would read as 28.9%."""
    return Fraction(score).limit_denominator()
