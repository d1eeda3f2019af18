from core.outbox.worker import handle
from storefront import enquiries, invitations, jobs, watching

handle(jobs.SendEnquiry, enquiries.send_enquiry_mail)
handle(jobs.SendInvitation, invitations.send_invitation_mail)
handle(jobs.WatchName, watching.tell_if_back)
