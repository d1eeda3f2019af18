"""Text as a search compares it: in lower case and without accents, whatever the database's locale."""

from django.contrib.postgres.search import SearchVectorField
from django.db.models import Expression, F, Func, TextField, Value
from django.db.models.functions import Lower, Replace

# Under the C locale PostgreSQL lowers only ASCII. And the last few letters have no accent to take off.
_CAPITALS = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЄІҐЈЉЊЋЂЏЅÆŒ"
_FROM, _TO = _CAPITALS + "ςØøŁłĐđı", "".join(map(str.lower, _CAPITALS)) + "σoollddi"
_ACCENTS = r"[\u0300-\u036f]"
_BETWEEN_WORDS = r"[^a-z0-9\u00c0-\u1fff\u3040-\ud7ff]+"


def folded(text: F | Value) -> Expression:
    letters = _call("translate", _without_accents(text), Value(_FROM), Value(_TO))
    plain: Expression = Lower(letters)
    for ligature, spelled in (("ß", "ss"), ("æ", "ae"), ("œ", "oe")):
        plain = Replace(plain, Value(ligature), Value(spelled), output_field=TextField())
    return plain


def words_of(text: F) -> Func:
    words = _call("regexp_split_to_array", folded(text), Value(_BETWEEN_WORDS))
    return Func(
        _call("array_remove", words, Value("")),
        function="array_to_tsvector",
        output_field=SearchVectorField(),
    )


def _without_accents(text: F | Value) -> Func:
    apart = Func(text, template="normalize(%(expressions)s, NFD)", output_field=TextField())
    return _call("regexp_replace", apart, Value(_ACCENTS), Value(""), Value("g"))


def _call(function: str, *arguments: Expression) -> Func:
    return Func(*arguments, function=function, output_field=TextField())
