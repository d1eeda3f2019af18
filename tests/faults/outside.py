"""What really happened, as the sandbox's books have it. Nothing here reads the shop's database."""

from collections import defaultdict
from functools import cached_property


def order_marked_on(stripe_object):
    return stripe_object["metadata"].get("domainseal_order", "")


class Outside:
    def __init__(self, sandbox):
        self.stripe, self.registry, self.requests = sandbox.stripe, sandbox.registry, sandbox.requests
        self.receivers = sandbox.analytics.state
        self.marketplaces = sandbox.marketplaces
        self.mail = sandbox.mailbox.messages
        self.refused_mail = sandbox.mailbox.attempts > len(self.mail)
        self.paid = {
            id: intent
            for id, intent in self.stripe.payment_intents.items()
            if intent["status"] == "succeeded" and "domainseal_shop" in intent["metadata"]
        }
        self.paid_for, self.sessions_for, self.refunds_for = (defaultdict(list) for _ in range(3))
        for intent in self.paid.values():
            self.paid_for[order_marked_on(intent)].append(intent)
        for session in self.stripe.sessions.values():
            self.sessions_for[order_marked_on(session)].append(session)
        for refund in self.stripe.refunds.values():
            if decision := refund["metadata"].get("domainseal_refund"):
                self.refunds_for[decision].append(refund)

    def status_of(self, record):
        """A refund that expired into the buyer's cash balance reads as failed, but has left its payment."""
        moves = (each.get("refunded_from_payment") for each in self.stripe.cash_transactions.values())
        has_expired = record["status"] == "failed" and {"refund": record["id"]} in moves
        return "succeeded" if has_expired else record["status"]

    def refunds_made(self, payment_id):
        return [each for each in self.stripe.refunds.of(payment_id) if self.status_of(each) == "succeeded"]

    def taken_back(self, payment_id):
        """What the buyer's bank reversed. Stripe does not say which of their payments lost it."""
        customer = self.paid.get(payment_id, {}).get("customer")
        fundings = self.stripe.fundings_of(customer) if customer else []
        return sum(
            each["net_amount"] for each in fundings if each["id"] in self.stripe.state.reversed_fundings
        )

    def money_held(self, payment_id):
        refunds = self.refunds_made(payment_id)
        lost = [each for each in self.stripe.disputes.of(payment_id) if each["status"] == "lost"]
        return max(self.paid[payment_id]["amount"] - sum(each["amount"] for each in refunds + lost), 0)

    def doubts(self, payment_id):
        """Every refund, dispute, fraud warning and Radar review that the payment ever had."""
        ledgers = self.stripe.refunds, self.stripe.disputes, self.stripe.fraud_warnings, self.stripe.reviews
        return [record for ledger in ledgers for record in ledger.of(payment_id)]

    @cached_property
    def orders_with_an_ended_session(self):
        endings = "checkout.session.expired", "checkout.session.async_payment_failed"
        events = self.stripe.ledger("event").values()
        return {order_marked_on(event["data"]["object"]) for event in events if event["type"] in endings}

    def owner(self, name):
        record = self.registry.state.names.get(name)
        return record.account if record else "stranger"

    def is_with_a_buyer(self, name):
        return self.owner(name) not in ("seller", "stranger")

    def sold_elsewhere(self, name):
        """When each marketplace that reports its sales sold the name."""
        deals = (deal for key in ("afternic", "sellerhub") for deal in self.marketplaces.state.deals[key])
        return [deal.at for deal in deals if deal.name == name and not (deal.is_purchase or deal.cancelled)]

    def answered(self, path_part, *statuses):
        return any(request.status in statuses and path_part in request.path for request in self.requests)

    def counted(self, receiver):
        """The kind, payment and id of each event that an analytics receiver counted."""
        for event in self.receivers[receiver].counted:
            facts = event.get("data") or event["event_properties"]
            kind = event.get("type") or event["event_type"]
            yield "purchase" if kind == "instalment" else kind, facts["payment_id"], facts["id"]
