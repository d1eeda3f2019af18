"""Damage that a reader can notice: a reply cut short, or one part missing, of another type or a new word."""

import json
import re
from contextlib import suppress
from xml.etree import ElementTree

GARBLED = "garbled"


def spoiled(dice, body):
    """The body, and what was done to it."""
    if body.startswith(b"KEY,"):  # Only HTTP's own framing can show that a CSV was cut short.
        cell = dice.choice(list(re.finditer(rb"[^,\s]+", body))[-16:])
        return body[: cell.start()] + GARBLED.encode() + body[cell.end() :], f"{cell[0]}: {GARBLED}"
    if dice.random() > 0.15:
        with suppress(ValueError, IndexError):
            return _json(dice, json.loads(body))
        with suppress(ElementTree.ParseError):
            return _xml(dice, ElementTree.fromstring(body))
    at = dice.randrange(len(body) or 1)
    return body[:at], f"cut at {at}"


def _json(dice, document):
    holder, key = dice.choice(list(_places(document)))
    was = holder[key]
    junk = [each for each in (None, [], {}, True) if type(each) is not type(was)]
    junk += [] if str(was).isdigit() else [7]
    # Nobody can tell that a list lacks an entry, or has a new word among its words.
    junk += [GARBLED, GARBLED, ...] if isinstance(holder, dict) else []
    holder[key] = new = dice.choice(junk)
    if new is ...:
        del holder[key]
    return json.dumps(document).encode(), f"{key}: {new}"


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _xml(dice, root):
    element = dice.choice(list(root.iter()))
    key, new = dice.choice([*element.attrib, None]), dice.choice(["", GARBLED])
    if key:
        element.set(key, new)
    else:
        element.text = new
    return ElementTree.tostring(root), f"{element.tag} {key or 'text'}: {new!r}"
