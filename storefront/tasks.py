from orders.outbox.worker import handler
from storefront.enquiries import send_enquiry_mail
from storefront.invitations import send_invitation_mail

handler("notifications.enquiry_mail")(send_enquiry_mail)
handler("notifications.invitation_mail")(send_invitation_mail)
