"""Questions about a name: stored first, then mailed to the seller."""

from django.db import transaction

from catalog.models import Domain
from orders import mail
from seller.settings import shop_settings
from storefront.jobs import SendEnquiry
from storefront.models import Enquiry


@transaction.atomic
def ask(domain: Domain, email: str, message: str) -> None:
    enquiry = Enquiry.objects.create(domain=domain, email=email, message=message)
    SendEnquiry(enquiry.pk).enqueue(str(enquiry.pk))


def send_enquiry_mail(enquiry_id: int) -> None:
    if enquiry := Enquiry.objects.select_related("domain").filter(pk=enquiry_id).first():
        cause = f"enquiry:{enquiry.pk}:{enquiry.created_at.isoformat()}"
        mail.send("mail/enquiry.txt", {"enquiry": enquiry}, [shop_settings().email], cause, enquiry.email)
