"""Why a registrar said no, in its own words but without anything that could be a credential or a code."""

import re
from collections.abc import Collection, Iterator
from textwrap import shorten

HIDDEN = "[hidden]"
LONGEST = 300
# Where the registrars put their sentences. `errors` is DNSimple's list for each field.
_SENTENCES = {"message", "description", "detail", "details"}
_SECRET_KEY = re.compile(r"auth|epp|secret|token|password|key", re.IGNORECASE)
# A code may be quoted in a sentence and nowhere else, so only what is plainly not one is shown.
_HARMLESS = re.compile(
    r"""[`'"(]*(
        [A-Za-z][a-z]*(['_-][a-z]+)* | [a-z]{3,}([A-Z][a-z]{2,})+  # a word, or a field's name
        | [A-Z]{2,5} | [A-Z]+(_[A-Z]+)+                            # ICANN, DOMAIN_LOCKED
        | \d{1,4}(-[a-z]+)? | \d{4}-\d\d-\d\d(T[\d:.]+Z)?          # 60-day, a date
        | ([a-z0-9-]+\.)+[a-z][a-z0-9-]+ | \[hidden\] | -          # a domain name
    )[`'").,:;!?]*""",
    re.VERBOSE,
)


def reason_in(body: object, credentials: Collection[str]) -> str:
    texts = list(_texts(body))
    sentences = [text for path, text in texts if _is_sentence(path)]
    codes = [text for path, text in texts if not _is_sentence(path) and any(map(_SECRET_KEY.search, path))]
    words = "; ".join(dict.fromkeys(filter(None, sentences)))
    for secret in sorted(filter(None, [*credentials, *codes]), key=len, reverse=True):
        words = words.replace(secret, HIDDEN)
    return shorten(" ".join(word if _HARMLESS.fullmatch(word) else HIDDEN for word in words.split()), LONGEST)


def _is_sentence(path: tuple[str, ...]) -> bool:
    return bool(path) and (path[-1] in _SENTENCES or path[0] == "errors")


def _texts(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every string, with the keys that lead to it."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each, path)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _texts(each, (*path, key))
