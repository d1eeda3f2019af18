"""Changed wire details send buyers' money elsewhere, so every owner hears of each change."""

from django.contrib.auth.models import User

from orders import mail
from payments.jobs import AnnounceWireDetails
from seller.models import SettingChange


def queue_announcements(changes: list[SettingChange], **_signal: object) -> None:
    """One job for each of today's owners, so that neither a demotion nor a refusal silences any."""
    owners = User.objects.filter(is_superuser=True, is_active=True).exclude(email="")
    for change in changes:
        if change.setting == "wire_details":
            for owner_id in owners.values_list("pk", flat=True):
                AnnounceWireDetails(change.pk, owner_id).enqueue(f"{change.pk}:{owner_id}")


def announce(change_id: int, owner_id: int) -> None:
    change = SettingChange.objects.select_related("by").get(pk=change_id)
    if address := User.objects.filter(pk=owner_id).values_list("email", flat=True).first():
        mail.send(
            "mail/staff/wire_details.txt", {"change": change}, [address], f"wire:{change_id}:{owner_id}"
        )
