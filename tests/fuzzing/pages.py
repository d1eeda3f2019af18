"""What a page lets its reader do: the links to follow, and each way of sending each form."""

from dataclasses import dataclass, field, replace
from html import unescape
from re import findall
from urllib.parse import urlencode, urljoin, urlsplit

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import resolve

from tests.support.forms import FormReader

TICKED = "_selected_action"
# The admin's other buttons for saving differ only in where they lead.
SAME_AS_ANOTHER = ("_continue", "_addanother", "index")


def route_of(address):
    return resolve(urlsplit(address).path).route


def links_on(response):
    page = response.wsgi_request.get_full_path()
    found = (
        urljoin(page, unescape(each)) for each in findall(r'(?:href|hx-get|src)="([^"#]+)', response.text)
    )
    return [link for link in found if link.startswith("/") and not link.startswith("/static/")]


@dataclass(frozen=True)
class Sending:
    """A form with one of its buttons pressed."""

    address: str
    method: str
    cookies: str
    fields: dict
    # The type of each field that the reader can fill in.
    kinds: dict = field(default_factory=dict)
    pressed: str = ""

    def __str__(self):
        words = (route_of(self.address), self.fields.get("action"), self.pressed, *self.names[:3])
        return " ".join(filter(None, words))

    @property
    def names(self):
        return list(dict.fromkeys(name.rstrip("0123456789") for name in self.kinds if name != "action"))

    def having(self, **typed):
        return replace(self, fields=self.fields | typed)

    def send(self):
        client = Client()
        client.cookies.load(self.cookies)
        if "file" not in self.kinds.values():
            body = urlencode(self.fields, doseq=True)
            return client.post(self.address, body, content_type="application/x-www-form-urlencoded")
        files = {k: SimpleUploadedFile("sent.csv", v) for k, v in self.fields.items() if isinstance(v, bytes)}
        return client.post(self.address, self.fields | files)


class _Reader(FormReader):
    def __init__(self, response):
        self.parts, self.by_id, self.actions, self.rows = [], {}, [], []
        super().__init__(response)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type", "submit" if tag == "button" else tag)
        if tag == "input" and "form" in given:  # It belongs to a form that may be further down.
            self.by_id.setdefault(given["form"], {})[name] = kind, given.get("value", "")
            return
        super().handle_starttag(tag, attributes)
        if tag == "form":
            self.parts.append((given, {}, []))
        elif tag == "option" and self.open_tag[1] == "action" and given["value"]:
            self.actions.append(given["value"])
        elif name == TICKED and kind == "checkbox":
            self.rows.append(given["value"])
        elif kind == "submit" and self.parts and "form" not in given:
            self.parts[-1][2].append(given)
        elif tag in ("input", "select", "textarea") and name and kind != "hidden" and self.parts:
            self.parts[-1][1][name] = kind


def sendings_on(response):
    page, cookies = _Reader(response), response.client.cookies.output(attrs=[], header="", sep=";")
    for form, (given, kinds, buttons) in zip(page.forms, page.parts, strict=True):
        fields = dict(form.fields)
        for name, (kind, value) in page.by_id.get(given.get("id"), {}).items():
            if name:
                fields[name] = value
                kinds |= {name: kind} if kind != "hidden" and not kinds else {}
        whole = Sending(urljoin(form.page, form.action), given.get("method", "get"), cookies, fields, kinds)
        if kinds.get("action") == "select":
            for action in page.actions:
                yield replace(whole, kinds={}).having(action=action, index="0", **{TICKED: page.rows[:1]})
        for button in buttons or [{}]:
            name, value = button.get("name"), button.get("value", "")
            if name not in SAME_AS_ANOTHER:
                address = urljoin(whole.address, button.get("formaction", ""))
                words = {"move": value, "action": ""}.get(name, name)
                pressed = replace(whole, address=address, pressed=words)
                yield pressed.having(**{name: value}) if name else pressed
