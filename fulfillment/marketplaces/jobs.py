from datetime import timedelta

from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class AlignListing(JobType, kind="fulfillment.align_listing", queue=Queue.FULFILLMENT):
    listing_id: int


class WatchMarketplaces(
    JobType, kind="reconciliation.watch_marketplaces", queue=Queue.RECONCILIATION, every=timedelta(minutes=2)
):
    pass


class SyncListings(JobType, kind="reconciliation.sync_listings", queue=Queue.RECONCILIATION):
    marketplace_id: int


class SendPrices(JobType, kind="reconciliation.send_prices", queue=Queue.RECONCILIATION, is_optional=True):
    marketplace_id: int
