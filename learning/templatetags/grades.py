from fractions import Fraction

from django import template

from quizzes.scores import percent, points

register = template.Library()


@register.filter
def percentage(value: Fraction | None) -> str:
    return "–" if value is None else f"{percent(value)}%"


register.filter("number", points)
