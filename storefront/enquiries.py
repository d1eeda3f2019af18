"""Offers have replaced enquiries. The mail for one that was already stored still goes out."""

from orders import mail
from seller.settings import shop_settings
from storefront.models import Enquiry


def send_enquiry_mail(enquiry_id: int) -> None:
    if enquiry := Enquiry.objects.select_related("domain").filter(pk=enquiry_id).first():
        cause = f"enquiry:{enquiry.pk}:{enquiry.created_at.isoformat()}"
        mail.send("mail/enquiry.txt", {"enquiry": enquiry}, [shop_settings().email], cause, enquiry.email)
