from typing import Any

from django.http import HttpRequest

from core.submissions.editing import CheckedAdmin, Row


class OwnersOnly(CheckedAdmin[Row]):
    """For rows that are a part of the settings."""

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = has_module_permission
    has_change_permission = has_delete_permission = has_module_permission
