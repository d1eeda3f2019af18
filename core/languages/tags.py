"""Built into every template: dates, times, and a page's address in each language."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlencode

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from core.languages.dates import day_in_words, moment_in_words

PARAMETER = "lang"

register = template.Library()


@register.filter
def day(value: date | None) -> str:
    return day_in_words(value) if value else ""


@register.filter(needs_autoescape=True)
def moment(value: datetime | None, autoescape: bool = True) -> str:
    """On a page, a script gives the `<time>` the reader's own zone. Mail gets the words alone."""
    if not value:
        return ""
    words, exact = moment_in_words(value), value.astimezone(UTC).isoformat(timespec="seconds")
    return format_html('<time datetime="{}">{}</time>', exact, words) if autoescape else words


@register.filter
def with_moments(sentence: str, moments: Iterable[datetime]) -> SafeString:
    """For a page, a sentence that was made as plain text, with a `<time>` for each moment that it names."""
    html: str = escape(sentence)
    for words, element in {escape(moment_in_words(each)): moment(each) for each in moments}.items():
        html = html.replace(words, element)
    return SafeString(html)


@register.filter
def in_language(address: str, language: str | None) -> str:
    """The address with `?lang=`, or with none. Where it leads on to must not switch the language back."""
    path, pairs = _without_language(address)
    pairs = [(name, _join(*_without_language(value)) if name == "next" else value) for name, value in pairs]
    return _join(path, [*pairs, (PARAMETER, language)] if language else pairs)


def _without_language(address: str) -> tuple[str, list[tuple[str, str]]]:
    path, _, query = address.partition("?")
    return path, [pair for pair in parse_qsl(query) if pair[0] != PARAMETER]


def _join(path: str, pairs: list[tuple[str, str]]) -> str:
    return f"{path}?{urlencode(pairs)}" if pairs else path
