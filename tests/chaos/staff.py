"""Staff, who decide through the admin's own forms. The tables tell them what came of it."""

import asyncio
import random
import re
from collections import Counter, defaultdict
from html import unescape
from uuid import uuid4

from django.utils import timezone

from core.money import Money
from orders.models import Order, ReviewCase
from orders.reasons import Reason
from payments.models import RefundIntent, WireEntry
from reconciliation.admin.lists import url_of
from tests.chaos.people import Person
from tests.chaos.waiting import from_database, patiently

FIELD = re.compile(r'<input[^>]* name="(\w+)" value="([^"]*)"')


def form_on(page, action):
    forms = (FIELD.findall(markup.partition("</form>")[0]) for markup in page.split("<form")[1:])
    fields = next((form for form in forms if ("action", action) in form), [])
    return {name: unescape(value) for name, value in fields}


class Staff:
    def __init__(self, network, world):
        emails = [f"staff-{number}@example.com" for number in range(4)]
        people = Person.signed_in(emails, network, is_staff=True, is_superuser=True)
        # Whoever records a wire may not approve its release.
        self.bookkeepers, self.reviewers = people[:2], people[2:]
        self.decisions = Counter()
        self.wires_to_record = 0
        self._world = world
        self._cases = defaultdict(asyncio.Queue)
        self._clashes = []

    async def watch_the_queue(self, start):
        """`start(name, coroutine)` runs a routine case. Any other goes to the story that waits for it."""
        routine = {
            Reason.RELEASE_APPROVAL: lambda case: self.close(case, "approve"),
            Reason.PUSH_UNKNOWN: self._look_for_the_push,
            Reason.REFUND_UNKNOWN: lambda case: self.close(case, "refund_not_made"),
            Reason.REFUND_FAILED: lambda case: self.refund(url_of(case)),
        }
        seen, open_cases = set(), ReviewCase.objects.open().exclude(order=None).select_related("order")
        while True:
            found = await from_database(lambda: set(open_cases.values_list("pk", flat=True)))
            new = open_cases.filter(pk__in=found - seen)
            for case in await from_database(lambda new=new: list(new.all())):
                seen.add(case.pk)
                if case.reason in routine:
                    start(f"{case.order.domain_name}, {case.reason}", routine[case.reason](case))
                else:
                    self._cases[case.order.number].put_nowait(case)
            await asyncio.sleep(0.5)

    async def case_about(self, order, *reasons):
        while (case := await self._cases[order["number"]].get()).reason not in reasons:
            pass
        return case

    async def clash(self):
        """Ends once two people have sent the same decision at the same moment."""
        self._clashes.append(over := asyncio.Event())
        await over.wait()

    async def page_of(self, order):
        return url_of(await from_database(lambda: Order.objects.only("pk").get(number=order["number"])))

    async def close(self, case, action):
        is_closed = ReviewCase.objects.filter(pk=case.pk).exclude(resolved_at=None).exists
        await self._decide(self.reviewers, url_of(case), action, is_closed, note=uuid4())

    async def refund(self, page, **amount):
        """By default, of the amount that the form suggests."""
        is_asked_for = RefundIntent.objects.filter(note=(note := uuid4().hex)).exists
        await self._decide(self.reviewers, page, "refund", is_asked_for, note=note, **amount)

    async def record_wire(self, order):
        amount, reference = Money(order["amount_minor"], order["currency"]), uuid4().hex.upper()
        line = {"amount": amount.decimal, "currency": amount.currency, "booked_on": timezone.localdate()}
        is_recorded = WireEntry.objects.filter(reference=reference).exists
        self.wires_to_record += 1
        page = await self.page_of(order)
        await self._decide(self.bookkeepers, page, "record_wire", is_recorded, reference=reference, **line)
        self.wires_to_record -= 1

    async def _look_for_the_push(self, case):
        was_sent = self._world.registry.books(case.order.domain_name).pushes
        await self.close(case, "confirm_push" if was_sent else "no_push")

    async def _decide(self, team, page, action, is_done, **typed):
        async for _ in patiently():
            clash = self._clashes.pop() if self._clashes else None
            people = random.sample(team, 2 if clash else 1)
            forms = await asyncio.gather(*(self._filled_in(each, page, action, typed) for each in people))
            # Asked after the pages were read, so that these cannot show an earlier try as still to be made.
            if all(forms) and not await from_database(is_done):
                pairs = zip(people, forms, strict=True)
                await asyncio.gather(*(person.send_form(page, **form) for person, form in pairs))
                if clash:
                    clash.set()
            elif clash:
                self._clashes.append(clash)
            if await from_database(is_done):
                self.decisions[action] += 1
                return

    async def _filled_in(self, person, page, action, typed):
        """The form whose sending decides. It is empty if the page does not offer the action."""
        form = form_on(await person.open(page), action)
        if form and action == "refund":
            confirmation = form_on((await person.send_form(page, **form | typed)).text, action)
            return confirmation if "confirmed" in confirmation else {}
        return form and form | typed
