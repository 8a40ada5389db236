from django import template

from playground.display.highlighting import sentence_html

register = template.Library()
register.filter("sentence", sentence_html)
