"""Forms as a browser sends them: every field of the page's own markup, urlencoded."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

from django.test import Client


@dataclass
class Form:
    client: Client
    page: str
    action: str
    fields: dict = field(default_factory=dict)
    buttons: set = field(default_factory=set)

    def send(self, follow=True, **typed):
        """None leaves a field out, as for a box that is not ticked."""
        fields = {name: value for name, value in (self.fields | typed).items() if value is not None}
        return self.client.post(
            urljoin(self.page, self.action),
            urlencode(fields, doseq=True),
            content_type="application/x-www-form-urlencoded",
            headers={"Referer": self.page},
            follow=follow,
        )


class FormReader(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.forms, self.fields, self.open_tag = response, [], {}, (None, None)
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "form":
            page = self.response.wsgi_request.get_full_path()
            self.forms.append(Form(self.response.client, page, given.get("action", "")))
            self.fields = self.forms[-1].fields
        elif tag == "button" and name and self.forms:
            self.forms[-1].buttons.add(given.get("value"))
        elif tag in ("select", "textarea"):
            self.open_tag = "multiple" if "multiple" in given else tag, name
        elif tag == "option" and self.open_tag[0] == "multiple" and "selected" in given:
            self.fields.setdefault(self.open_tag[1], []).append(given["value"])
        elif tag == "option" and self.open_tag[0] == "select":
            if "selected" in given or self.open_tag[1] not in self.fields:
                self.fields[self.open_tag[1]] = given["value"]
        elif tag == "input" and name and kind in ("checkbox", "radio"):
            if "checked" in given:
                self.fields.setdefault(name, []).append(given.get("value", "on"))
        elif tag == "input" and name and kind not in ("submit", "file"):
            self.fields[name] = given.get("value") or ""

    def handle_data(self, data):
        if self.open_tag[0] == "textarea":
            self.fields[self.open_tag[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open_tag = None, None


def forms_on(response):
    return FormReader(response).forms


def form_on(response, having):
    """The page's first form with such a field, value, button or end of its address."""
    for form in forms_on(response):
        if having in (*form.fields, *form.fields.values(), *form.buttons) or form.action.endswith(having):
            return form
    raise AssertionError(f"The page has no form with {having}.")
