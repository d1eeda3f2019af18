from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class WatchOffer(JobType, kind="offers.watch_offer", queue=Queue.PAYMENTS):
    offer_id: int


class SettleOffers(JobType, kind="offers.settle_offers", queue=Queue.PAYMENTS):
    domain_id: int


class SendOfferMail(JobType, kind="notifications.offer_mail", queue=Queue.NOTIFICATIONS, is_optional=True):
    move_id: int
    to: str
