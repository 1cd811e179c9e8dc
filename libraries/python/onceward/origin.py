"""What a function knows beside its arguments: its file, its objects and its captured variables.

Their text and ids count as they are at each call. The rest counts as it was when that object was
first seen, or a counter or a history would keep an object from repeating its own call.
"""
import functools
import hashlib
import inspect
import re
import weakref
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import islice
from logging import Logger
from numbers import Number
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any
from uuid import UUID

_ID_NAME = re.compile(r"(^|_)(id|pk)$|[a-z](Id|ID)$")
_TEXT = (str, UUID, PurePath, Enum)
_WHOLE = (*_TEXT, Number, Logger, ModuleType, FunctionType, type)  # Known by how they are spelled.
_VALUES_MAX = 1000  # An object may lead to all of a program's memory.

Fields = list[tuple[Any, Any]]


def _is_a(value: object, *kinds: type) -> bool:
    """Unlike isinstance(), it does not make a lazy proxy load its object."""
    return issubclass(type(value), kinds)


def _tells(key: object, value: object) -> bool:
    return _is_a(value, *_TEXT) or (_is_a(value, int) and bool(_ID_NAME.search(str(key))))


def _spelling(value: object) -> str:
    """With no address, and no name of a class's module, which change between runs."""
    try:
        kind: Any = value if _is_a(value, type) else type(value)
        if kind is value or kind.__repr__ is object.__repr__:
            return str(kind.__qualname__)
        return repr(value) if _is_a(value, str) else re.sub(r" at 0x\w+", "", repr(value))
    except Exception:
        return ""


def _attributes_of(value: Any) -> Fields:
    if _is_a(value, functools.partial):
        return [(f"{position}_id", each) for position, each in enumerate(value.args)]
    found: Fields = []
    with suppress(Exception):  # A proxy may raise anything.
        if not _is_a(value, *_WHOLE):
            found += [(name, getattr(value, name, ""))
                      for kind in type(value).__mro__ if "__slots__" in vars(kind)
                      for name, member in vars(kind).items() if inspect.ismemberdescriptor(member)]
            found += vars(value).items()
    return found


def _items_of(value: Any) -> Fields:
    if _is_a(value, dict):
        return list(islice(dict.items(value), _VALUES_MAX))
    if _is_a(value, set, frozenset):
        return list(enumerate(sorted(map(_spelling, value))))
    return list(islice(enumerate(value), _VALUES_MAX)) if _is_a(value, list, tuple, deque) else []


def _walk(start: object) -> Iterator[object]:
    """The nearest values first."""
    waiting = deque([("", start)])
    while waiting:
        key, value = waiting.popleft()
        # What a client or a connection keeps to itself changes as it works.
        parts = _items_of(value) + [
            (name, each) for name, each in _attributes_of(value)
            if value is start or not str(name).startswith("_") or _tells(name, each)]
        yield _spelling(key), type(value).__qualname__, "" if parts else _spelling(value)
        waiting += parts[:_VALUES_MAX - len(waiting)]


def _digest(values: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(islice(values, _VALUES_MAX))).encode()).hexdigest()[:16]


_first_states: dict[int, str] = {}  # By id(), since an object may have no hash, or another's.
# A list or a dict cannot tell of its end. So the latest are kept, and no other gets their id().
_kept: deque[object] = deque(maxlen=64)


class _Keeper:
    def __init__(self, value: object) -> None:
        self.value = value


def _first_state(value: object) -> str:
    key = id(value)
    if (state := _first_states.get(key)) is None:
        state = _digest(_walk(value))
        if not type(value).__weakrefoffset__:
            _kept.append(value := _Keeper(value))
        state = _first_states.setdefault(key, state)
        weakref.finalize(value, lambda: _first_states.pop(key, ""))
    return state


def _state(value: object) -> object:
    return _first_state(value), sorted((str(key), _spelling(each))
                                       for key, each in _attributes_of(value) if _tells(key, each))


class Origin:
    def __init__(self, function: Callable[..., Any], file: PurePath | None,
                 ignore: Collection[str]) -> None:
        self._file = _digest([str(file)])
        self._owners: list[object] = []
        self._first_numbers: dict[str, object] = {}
        inner: Any = inspect.unwrap(function, stop=inspect.ismethod)
        while _is_a(inner, functools.partial):
            self._owners.append(inner)
            inner = inspect.unwrap(inner.func, stop=inspect.ismethod)
        if not inspect.isfunction(inner) and not {"self", "cls"} & {*ignore}:
            self._owners.append(getattr(inner, "__self__", inner))
        cells = (zip(inner.__code__.co_freevars, inner.__closure__ or ())
                 if inspect.isfunction(inner) else ())
        self.cells = dict(cells)
        self._ignore = ignore

    def digest(self, *owners: object) -> str:
        known = [_state(each) for each in (*owners, *self._owners)]
        for key, cell in self.cells.items():
            with suppress(ValueError):  # It is not assigned yet.
                if key not in self._ignore:
                    known.append(self._captured(key, cell.cell_contents))
        return f"{self._file}.{_digest(known)}" if known else self._file

    def _captured(self, key: str, value: object) -> object:
        if _tells(key, value):
            return _spelling(value)
        if value is None or _is_a(value, Number):
            return self._first_numbers.setdefault(key, _spelling(value))
        return _state(value)
