"""Holds the sandbox's calls and objects against the types of the installed SDK."""

import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import ForwardRef, Literal, NotRequired, Union, get_args, get_origin

import stripe
from stripe._object_classes import get_object_class

CALL = re.compile(
    r'params: [^"\n]*\s*"(\w+)"(?:(?!def ).)*?self\._request\(\s*"(\w+)",\s*"(/v1/[^"]+)"', re.S
)


def check_call(method, path, shape):
    """The SDK makes this call, and declares each parameter of `shape` with the same type."""
    package, name = _calls()[method.lower(), _without_names(path)]
    _check_shape(shape, getattr(import_module(package), name), None, path)


def check_object(record):
    _check_fields(record, get_object_class("V1", record["object"]), record["object"])


def event_types():
    return _literals(_choices(stripe.Event.__annotations__["type"], stripe.Event))


@cache
def _calls():
    root, calls = Path(stripe.__file__).parent, {}
    for file in root.rglob("_*_service.py"):
        package = ".".join(["stripe.params", *file.parent.relative_to(root).parts])
        for name, method, path in CALL.findall(file.read_text()):
            calls[method, _without_names(path)] = package, name
    return calls


def _without_names(path):
    return re.sub(r"\{\w+\}", "{}", path)


def _choices(annotation, owner):
    """The members of a union. A name that the SDK imports only for type checkers stays a string."""
    if isinstance(annotation, ForwardRef | str):
        text = getattr(annotation, "__forward_arg__", annotation)
        try:
            annotation = eval(text, vars(sys.modules[owner.__module__]))
        except NameError:
            return [text]
    if get_origin(annotation) in (Union, UnionType, NotRequired):
        return [choice for each in get_args(annotation) for choice in _choices(each, owner)]
    return [annotation]


def _literals(choices):
    return {value for each in choices if get_origin(each) is Literal for value in get_args(each)} - {""}


def _item(choices, where):
    lists = [each for each in choices if get_origin(each) is list]
    assert lists, where
    return get_args(lists[0])[0]


def _check_shape(shape, annotation, owner, where):
    choices = _choices(annotation, owner)
    if isinstance(shape, dict):
        (declared,) = (each for each in choices if hasattr(each, "__required_keys__"))
        for name, each in shape.items():
            name = name.rstrip("!")
            assert name in declared.__annotations__, f"{where}.{name}"
            _check_shape(each, declared.__annotations__[name], declared, f"{where}.{name}")
    elif isinstance(shape, list):
        _check_shape(shape[0], _item(choices, where), owner, where)
    elif isinstance(shape, str):
        known = _literals(choices) | ({"true", "false"} if bool in choices else set())
        assert known or str in choices, where
        if known and re.fullmatch(r"[\w|-]+", shape):
            assert set(shape.split("|")) <= known, where
    else:
        assert shape in [get_origin(each) or each for each in choices], where


def _check_fields(record, declared, where):
    fields = {
        name: each for name, each in declared.__annotations__.items() if name.islower() and name[0] != "_"
    }
    assert record.keys() <= fields.keys(), (where, record.keys() - fields.keys())
    for name, annotation in fields.items():
        _check_value(record.get(name), annotation, declared, f"{where}.{name}")


def _check_value(value, annotation, owner, where):
    choices = _choices(annotation, owner)
    if isinstance(value, list):
        for each in value:
            _check_value(each, _item(choices, where), owner, where)
    elif isinstance(value, dict) and "object" in value:
        check_object(value)
    elif isinstance(value, dict):
        if not any("Untyped" in str(each) for each in choices):
            (declared,) = (each for each in choices if each is not NoneType)
            _check_fields(value, declared, where)
    elif isinstance(value, str) and (known := _literals(choices)):
        assert value in known, (where, value)
    else:
        assert type(value) in choices, (where, value)
