"""Built into every template, Django's and allauth's too, so that no form can be without a key."""

from uuid import uuid4

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from core.submissions.middleware import KEY_FIELD
from core.submissions.seen import Facts, token_of

register = template.Library()

_HIDDEN = '<input type="hidden" name="{}" value="{}">'


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    return CsrfTokenNode().render(context) + format_html(_HIDDEN, KEY_FIELD, uuid4())


@register.simple_tag
def seen(facts: Facts) -> str:
    return format_html(_HIDDEN, "seen", token_of(facts))
