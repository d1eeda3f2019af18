"""Every page, parameter and form that a visitor, a buyer or an owner can reach from the front page.

Nothing is listed here but the exceptions, so a new form is tried as soon as a page shows it.
"""

import re
from collections import defaultdict, deque
from functools import partial
from urllib.parse import parse_qsl, quote, urlsplit
from uuid import uuid4

from django.contrib import messages
from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.test import Client
from django.urls import Resolver404, get_resolver

from reconciliation.admin.actions import ACTIONS
from reconciliation.audit import violations
from tests.faults.remains import recorder_of
from tests.fuzzing.books import Books
from tests.fuzzing.dice import NONSENSE, ROUNDS, damaged, dice_for
from tests.fuzzing.pages import links_on, route_of, sendings_on
from tests.fuzzing.stock import LINK, stock
from tests.fuzzing.typing_in import DATE_FIELD, DATES, NUMBER_FIELD, NUMBERS, filled_in, is_kept
from tests.storefront.visitors import signed_in
from tests.support.threads import at_once

# What these offer depends on the record. Of any other route one page is enough.
EVERY_PAGE = re.compile(r"^(orders/<number>|offers/<int:number>|names/<name>|admin/orders/\w+/<int:pk>)/$")
NOT_LINKED = re.compile(
    r"^(api/|accounts/(2fa|invitation|inactive|reauthenticate)|webhooks/)"  # These have tests of their own.
    r"|^(healthz|readyz|metrics|robots|\^?sitemap|logo/)|(return/|resume/|preview.png|:pk>/change/)$"
    r"|^admin/(login|password_change|autocomplete|jsi18n|r/|\^?\(|[^/]+/[^/]+/(add/|<path:object_id>/))"
)
# These want a password or a mailed code, so they only get nonsense.
ALWAYS_REFUSED = re.compile("password_change|code/confirm")
# What is typed here is encrypted, looked up or not asked for, and so is not among what was written.
NOT_STORED = re.compile(
    "(api_.*|partner_id|sign_key|token|username|password|client_ip|code|email|discount_code|other|recipient)$"
)
# Every click on these reads a file or shows the code afresh.
EVERY_CLICK_COUNTS = re.compile(r"import/.* file|<number>/code/")
# These ask for something once more, whatever was done since their page was opened.
EVERY_PAGE_COUNTS = re.compile(
    r" (check|check_dns_again|resend|note|assign|problem|hosts|months|confirm)$| (resend|assign) "
    r"|/(sync|read|received|card)/$|user/add/|marketplace/<path:object_id>/change"
)
SHOWS_AN_ERROR = re.compile(r'class="(?:errorlist|errornote|problem|notice error)[^>]*(?<!hidden)>(.{0,99})')


class Tour:
    def __init__(self, shop, books):
        self.shop, self.books, self.requests = shop, books, 0
        self.pages, self.parameters, self.forms, self.problems = {}, defaultdict(set), {}, []

    def browse(self, client, *starts):
        waiting, seen = deque(starts), set()
        while waiting:
            address = urlsplit(link := waiting.popleft())
            try:
                route = route_of(link)
            except Resolver404:
                self.problems.append(f"{link} leads nowhere")
                continue
            self.parameters[route] |= {name for name, _ in parse_qsl(address.query, keep_blank_values=True)}
            key = link if route.endswith("add/") else address.path if EVERY_PAGE.match(route) else route
            if key not in seen and "_changelist_filters" not in link:
                seen.add(key)
                self.pages.setdefault(route, (client, address.path))
                response = client.get(link)
                if response.get("Content-Type", "").startswith("text/html") and response.status_code == 200:
                    waiting.extend(links_on(response))
                    waiting.extend(self.note_forms(response, None))

    def note_forms(self, response, moment):
        """Gives the addresses of those that only ask."""
        for sending in sendings_on(response):
            if sending.method == "get":
                self.parameters[route_of(sending.address)] |= {*sending.fields, *sending.kinds}
                yield sending.address
            else:
                self.forms.setdefault(str(sending), (sending, moment))

    def attempt(self, subject, act):
        self.requests += 1
        try:
            response = act()
            if response.streaming:
                b"".join(response.streaming_content)
            assert response.status_code < 500
        except Exception as error:
            self.problems.append(f"{subject:.200} fails: {error!r:.200}")
            return None
        return response

    def try_addresses(self):
        for route, (client, path) in self.pages.items():
            dice = dice_for(route)
            for _ in range(ROUNDS):
                for name in sorted(self.parameters[route]):
                    query = {name: dice.choice(NONSENSE)}
                    self.attempt(f"{path} {query}", partial(client.get, path, query))
                if "<" in route:
                    odd = re.sub("<[^>]+>", quote(dice.choice(NONSENSE)[:300]), route)
                    self.attempt(odd, partial(client.get, f"/{odd}"))

    def try_forms(self, stocked):
        """A form that shows only after another is tried on the shop as that one left it."""
        done = set()
        while waiting := [name for name in self.forms if name not in done]:
            for name in waiting:
                done.add(name)
                shown, before = self.forms[name]
                self.books.go_back_to(before := before or stocked)
                self.try_once(shown, before)
                for field, typed in tries_of(filled_in(shown)):
                    self.try_typing(filled_in(shown), field, typed, before)

    def try_once(self, shown, before):
        sending = filled_in(shown)
        if response := self.attempt(str(sending), sending.send):
            if (objections := objections_in(response)) and not ALWAYS_REFUSED.search(sending.address):
                self.problems.append(f"{sending} needs sensible values in typing_in.py: {objections}")
            if response.get("Location", "").startswith("/"):
                route = route_of(response.url)
                if route not in self.pages or response.url.startswith(sending.address):
                    self.pages.setdefault(route, (response.client, response.url))
                    response = response.client.get(response.url)
        after = self.books.now()
        if response and response.status_code == 200 and not response.streaming:
            list(self.note_forms(response, after))
        if after.changed_since(before):
            self.try_repeating(shown, before, after)
        self.books.go_back_to(before)

    def try_repeating(self, shown, before, after):
        """A double click, a page that was opened earlier, and two pages at once."""
        sending, found = filled_in(shown), {}
        self.attempt(f"{sending} again", sending.send)
        clicked = self.books.now()
        self.attempt(f"{sending} from an earlier page", shown.having(form_key=uuid4()).send)
        outdated = self.books.now()
        self.books.go_back_to(before)
        both = [sending.having(form_key=uuid4()).send for _ in range(2)]
        at_once(*(partial(self.attempt, f"{sending} at once", send) for send in both))
        if not EVERY_CLICK_COUNTS.search(str(sending)):
            found["a double click changes"] = clicked.changed_since(after)
            if not EVERY_PAGE_COUNTS.search(str(sending)):
                found["an earlier page changes"] = outdated.changed_since(clicked)
                found["two at once add"] = self.books.now().rows_added_since(before) - after.rows_added_since(
                    before
                )
        if any(table.startswith(("orders", "payments", "offers")) for table in after.changed_since(before)):
            found["the audit finds"] = list(violations())
        self.problems += [f"{sending}: {what} {which}" for what, which in found.items() if which]

    def try_typing(self, sending, field, typed, before):
        subject = f"{sending}: {field}={typed!r:.40}"
        response, after = self.attempt(subject, sending.having(**{field: typed}).send), self.books.now()
        tables, is_text = after.changed_since(before), is_typed(sending, field) and typed.strip()
        if response and objections_in(response):
            if tables:
                self.problems.append(f"{subject} is refused, and changes {tables}")
            if is_text and sending.kinds[field] != "password" and response.status_code == 200:
                shown = {str(value) for each in sendings_on(response) for value in each.fields.values()}
                if not is_kept(typed[:2000], shown):
                    self.problems.append(f"{subject} is refused, and is not there to be corrected")
        elif tables:
            if is_text and not (NOT_STORED.match(field) or is_kept(typed, after.written_since(before))):
                self.problems.append(f"{subject} is stored as something else")
            if ROUNDS > 1:  # What was stored goes on into mail, invoices and calls.
                self.shop.drain()
        self.books.go_back_to(before)


def is_typed(sending, field):
    return sending.kinds.get(field) not in (None, "select", "checkbox", "radio", "file")


def objections_in(response):
    told = messages.get_messages(response.wsgi_request)
    return [
        *([response.status_code] if response.status_code >= 400 else []),
        *(each.message for each in told if each.level == messages.ERROR),
        *([] if response.streaming else SHOWS_AN_ERROR.findall(response.text)),
    ]


def tries_of(sending):
    """Each number and date gets what is most often misread. Then some fields get nonsense."""
    dice = dice_for(sending)
    fields = sorted({*sending.fields, *sending.kinds} - {"csrfmiddlewaretoken", "form_key"})
    for field in fields:
        for pattern, spellings in ((NUMBER_FIELD, NUMBERS), (DATE_FIELD, DATES)):
            if is_typed(sending, field) and pattern.search(field):
                first, *others = spellings
                yield from ((field, each) for each in (first, *dice.sample(others, min(ROUNDS, len(others)))))
    for field in dice.choices(fields, k=ROUNDS * (1 + len(sending.kinds) // 2)) if fields else ():
        is_file = isinstance(sending.fields.get(field), bytes)
        yield field, damaged(dice, sending.fields[field]) if is_file else dice.choice(NONSENSE)


def test_no_page_or_form_fails_misreads_or_acts_twice(shop, settings):
    settings.LANDER_ADDRESSES, settings.NAMESERVERS = ["192.0.2.7"], ["a.shop.example", "b.shop.example"]
    owner, buyer = signed_in(shop.staff().email), signed_in()
    stock(shop)
    with recorder_of(shop.sandbox) as recorder:
        tour = Tour(shop, books := Books(recorder))
        tour.browse(owner, "/admin/")
        tour.browse(buyer, "/", "/orders/", "/offers/", "/categories/", "/names/reserved.example/", LINK)
        tour.browse(Client(), "/names/a-free.example/offer/")
        stocked = books.now()
        try:
            tour.try_addresses()
            tour.try_forms(stocked)
        finally:
            books.go_back_to(stocked)  # No fixture would put the groups back.

    sent = [sending for sending, _ in tour.forms.values()]
    reached = {*tour.pages, *(route_of(each.address) for each in sent)}
    routes = {route for _, route, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns)}
    tour.problems += [f"{each} is on no page" for each in routes - reached if not NOT_LINKED.search(each)]
    taken = {each.fields.get("action") for each in sent}
    met = {form for key in taken & ACTIONS.keys() for form in ACTIONS[key].form.mro()}
    tour.problems += [f"{form} is on no page" for form in {each.form for each in ACTIONS.values()} - met]
    print(f"{len(tour.pages)} routes, {len(tour.forms)} forms, {tour.requests} requests")
    assert not tour.problems, "\n".join(tour.problems)
