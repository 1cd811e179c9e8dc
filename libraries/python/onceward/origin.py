"""What a function knows beside its arguments: its file, its object and its captured variables.

Their text and ids count as they are at each call. The rest counts as it was at the first one, or a
counter or a history would keep an object from repeating its own call.
"""
import functools
import hashlib
import inspect
import re
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from enum import Enum
from itertools import islice
from numbers import Number
from pathlib import PurePath
from types import ModuleType
from typing import Any, cast
from uuid import UUID

_ID_NAME = re.compile(r"(^|_)(id|pk)$|[a-z](Id|ID)$")
_TEXT = (str, UUID, PurePath, Enum)
_VALUES_MAX = 1000  # An object may lead to all of a program's memory.

Fields = Iterable[tuple[Any, Any]]


def cells_of(function: Callable[..., Any]) -> dict[str, Any]:
    inner = inspect.unwrap(function)
    if not inspect.isfunction(inner):
        return {}
    return dict(zip(inner.__code__.co_freevars, inner.__closure__ or ()))


def _fields_of(owner: Any) -> Fields:
    if _is_a(owner, functools.partial):
        return [(f"{position}_id", value) for position, value in enumerate(owner.args)]
    if _is_a(owner, type):
        return [("class", owner.__qualname__)]
    slots = (name for each in type(owner).__mro__ if hasattr(each, "__slots__")
             for name, member in vars(each).items() if inspect.ismemberdescriptor(member))
    return [("class", type(owner).__qualname__),
            *((name, getattr(owner, name, "")) for name in slots),
            *getattr(owner, "__dict__", {}).items()]


def _is_a(value: object, *kinds: type) -> bool:
    """Unlike isinstance(), it does not make a lazy proxy load its object."""
    return issubclass(type(value), kinds)


def _parts_of(value: Any) -> Fields:
    if _is_a(value, dict):
        return cast(Fields, value.items())
    if _is_a(value, list, tuple, deque):
        return enumerate(value)
    if _is_a(value, set, frozenset):
        return enumerate(sorted(filter(None, map(_spelling, value))))
    if _is_a(value, ModuleType):
        return ()
    # What a client or a connection keeps to itself changes as it works.
    return [field for field in _fields_of(value) if not field[0].startswith("_")]


def _spelling(value: object) -> str | None:
    return ascii(value) if _is_a(value, *_TEXT, bytes, Number, date, time, timedelta) else None


def _walk(fields: Fields) -> Iterator[object]:
    """The nearest values first."""
    waiting = deque([fields])
    while waiting:
        for key, value in list(islice(waiting.popleft(), _VALUES_MAX)):
            spelling = _spelling(value)
            yield _spelling(key), spelling
            if spelling is None:
                waiting.append(_parts_of(value))


def _digest(values: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(islice(values, _VALUES_MAX))).encode()).hexdigest()[:16]


# By id(), since an object may have no hash, or another's.
_first_states: dict[tuple[int, object], str] = {}


def _first_state(value: object, parts_of: Callable[[Any], Fields]) -> str:
    key = id(value), parts_of
    if (state := _first_states.get(key)) is None:
        state = _digest(_walk(parts_of(value)))
        with suppress(TypeError):  # It has no weak references, so it is read each time.
            weakref.finalize(value, lambda: _first_states.pop(key, ""))
            state = _first_states.setdefault(key, state)
    return state


class Origin:
    def __init__(self, file: PurePath | None, cells: dict[str, Any]) -> None:
        self._file, self._cells = str(file), cells
        self._first_captured: str | None = None
        self._of_file = _digest([self._file])

    def digest(self, owner: object) -> str:
        if owner is None and not self._cells:
            return self._of_file
        known = []
        for key, cell in self._cells.items():
            with suppress(ValueError):  # It is not assigned yet.
                known.append((key, cell.cell_contents))
        self._first_captured = self._first_captured or _digest(
            _spelling(value) or _first_state(value, _parts_of) for _, value in known)
        firsts = [self._file, self._first_captured]
        if owner is not None:
            known += _fields_of(owner)
            firsts.append(_first_state(owner, _fields_of))
        telling = sorted((key, str(value)) for key, value in known if _is_a(value, *_TEXT)
                         or (_is_a(value, int) and _ID_NAME.search(key)))
        return _digest([firsts, telling])
