"""What counts as a domain name, and what a buyer must know about one."""

import re
import unicodedata
from typing import NamedTuple

import idna
from django.utils.translation import gettext as _
from publicsuffixlist import PublicSuffixList

MAX_LENGTH = 253
RESERVED_ENDINGS = frozenset({"example", "test"})
_EU = frozenset({"eu", "ею", "ευ"})

# The whole list: its ICANN part alone would take shop.pp.ua for a subdomain of pp.ua.
_SUFFIXES = PublicSuffixList(accept_unknown=False)
# Letters, digits and single inner hyphens. IDNA leaves these as they are, at twenty times the cost.
_PLAIN = re.compile(r"(?=[^.]{1,63}\.)[a-z0-9]+(?:-[a-z0-9]+)*(?:\.[a-z]{2,63}){1,3}")

_EAST_ASIAN = {"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "BOPOMOFO"}
_CYRILLIC_TWINS = frozenset("аԁеһіјӏорԛѕсԝху")


class InvalidName(ValueError):
    pass


class Name(NamedTuple):
    ascii: str
    """The A-label form, which identifies the name: xn--fa-hia.de."""
    unicode: str
    """The form that people read: faß.de."""
    ending: str
    """The public suffix as people read it, with no leading dot: co.uk."""
    length: int
    """Characters before the ending."""


def parse_name(text: str, *, allow_reserved: bool) -> Name:
    """Read one registrable name, in either form and any letter case."""
    ascii_form, unicode_form = _both_forms(text.strip())
    label, _dot, ending = unicode_form.partition(".")
    if ending in RESERVED_ENDINGS:
        if not allow_reserved:
            raise InvalidName(_("The ending .%s is reserved and works in test mode only.") % ending)
    elif (registrable := _SUFFIXES.privatesuffix(ascii_form)) != ascii_form:
        raise InvalidName(_why_not_registrable(unicode_form, registrable))
    return Name(ascii_form, unicode_form, ending, len(label))


def _both_forms(text: str) -> tuple[str, str]:
    if len(text) > MAX_LENGTH:
        raise InvalidName(_("A domain name has at most %d characters.") % MAX_LENGTH)
    if text.isascii() and _PLAIN.fullmatch(lower := text.lower()):
        return lower, lower
    if "/" in text:
        raise InvalidName(_("This is a web address. Write the name alone, like harbor.com."))
    try:
        # Python's own codec and casefold() would turn faß.de into fass.de, which is another domain.
        ascii_form = idna.encode(text, uts46=True).decode().lower().removesuffix(".")
        return ascii_form, idna.decode(ascii_form)
    except ValueError as error:
        message = _(
            "This is not a valid domain name. Its parts take up to 63 letters, digits or inner hyphens."
        )
        raise InvalidName(message) from error


def _why_not_registrable(name: str, registrable: str | None) -> str:
    if registrable:
        return _("This is a subdomain. The name that can be sold is %s.") % idna.decode(registrable)
    if _SUFFIXES.publicsuffix(name):
        return _("%s is an ending, not a name.") % name
    return _("%s has no known ending, such as .com.") % name


def is_look_alike(unicode_name: str) -> bool:
    """Whether the name mixes alphabets, or passes for Latin while written in Cyrillic."""
    if unicode_name.isascii():
        return False
    label, _dot, ending = unicode_name.partition(".")
    letters = {char for char in label if char.isalpha()}
    scripts = {unicodedata.name(letter, "UNKNOWN").split()[0] for letter in letters}
    if scripts == {"CYRILLIC"}:
        return ending.isascii() and letters <= _CYRILLIC_TWINS
    # Chinese, Japanese and Korean mix their scripts, and Latin, in ordinary writing.
    return len(scripts) > 1 and not scripts <= {"LATIN", *_EAST_ASIAN}


def moves_at_once(ending: str) -> bool:
    return ending == "de" or ending in _EU


def rules_for(ending: str) -> list[str]:
    """What a buyer must be told before paying for a name with this ending."""
    ending = ending.removeprefix(".")
    if moves_at_once(ending):
        immediate = _(
            "With this ending there is no wait: the name moves as soon as your registrar asks for it."
        )
        eligible = _(
            "The holder must be a citizen or resident of the EU or the EEA, or an organisation established "
            "there. Check that you qualify before you pay."
        )
        return [eligible, immediate] if ending in _EU else [immediate]
    if ending == "ua":
        return [_("The holder needs a matching trademark valid in Ukraine. Check this before you pay.")]
    if ending.rpartition(".")[2] == "uk":
        return [_("A .uk name may move by registrar tag instead of a code. Ask your registrar for its tag.")]
    return []
