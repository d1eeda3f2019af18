from catalog.signals import availability_changed
from core.outbox.worker import handle
from fulfillment.marketplaces import aligning, jobs, prices, sync, wishes
from orders.offers.signals import name_reserved, reservation_ended
from orders.signals import order_resumed, order_sealed

handle(jobs.AlignListing, aligning.align_listing)
handle(jobs.WatchMarketplaces, sync.watch_marketplaces)
handle(jobs.SyncListings, sync.sync_listings)
handle(jobs.SendPrices, prices.send_prices)

availability_changed.connect(wishes.follow_names)
order_sealed.connect(wishes.follow_new_order)
order_resumed.connect(wishes.follow_order)
name_reserved.connect(wishes.follow_offer)
reservation_ended.connect(wishes.follow_offer)
