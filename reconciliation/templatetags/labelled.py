"""Django's table of results, with its heading on each cell: a phone has no room for columns."""

from typing import Any

from django import template
from django.contrib.admin.templatetags import admin_list
from django.contrib.admin.views.main import ChangeList
from django.utils.html import format_html, strip_tags
from django.utils.safestring import SafeString
from django.utils.text import capfirst

register = template.Library()


@register.inclusion_tag("admin/change_list_results.html")
def labelled_results(changes: ChangeList) -> dict[str, Any]:
    table: dict[str, Any] = admin_list.result_list(changes)
    texts = (capfirst(strip_tags(header["text"])) for header in table["result_headers"])
    labels = [format_html(' data-label="{}" ', text) for text in texts]
    for row in table["results"]:
        row[:] = map(_with_label, row, labels)
    return table


def _with_label(cell: SafeString, label: SafeString) -> SafeString:
    return SafeString(cell.replace(" ", label, 1))
