"""What the apps above the catalogue add to Domains. Each appends to `ADDITIONS` when its admin is loaded."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.contrib import admin
from django.urls import URLPattern
from django.utils.html import format_html, format_html_join

from catalog.admin import cells
from catalog.models import Domain


class Addition(NamedTuple):
    title: str  # Of its section on a name's page.
    section: Callable[[Domain], str]
    notes: Callable[[Domain], list[str]]  # In the list, under its state.
    attach: Callable[[list[Domain]], None]  # Reads what the notes say, for a whole page at once.
    filter: type[admin.SimpleListFilter]
    actions: Sequence[Any] = ()
    urls: Sequence[URLPattern] = ()


ADDITIONS: list[Addition] = []


def state(domain: Domain) -> str:
    notes = ([note] for addition in ADDITIONS for note in addition.notes(domain))
    return format_html("{}{}", cells.state(domain), format_html_join("", "<small>{}</small>", notes))
