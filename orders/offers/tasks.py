from catalog.signals import availability_changed
from core.outbox.worker import handle
from orders.offers import jobs, mail, settling
from orders.signals import order_resumed

handle(jobs.WatchOffer, settling.watch_offer)
handle(jobs.SettleOffers, settling.settle_offers)
handle(jobs.SendOfferMail, mail.send_offer_mail)

availability_changed.connect(settling.follow_names)
order_resumed.connect(settling.follow_order)
