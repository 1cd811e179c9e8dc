"""What tells one call from another: the function's name, its arguments, and its id or origin."""
import functools
import hashlib
import inspect
import math
import os
import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

_ID_NAME = re.compile(r"(^|_)(id|pk)$|[a-z](Id|ID)$")


def name_of(function: Callable[..., Any]) -> str:
    own = getattr(function, "__qualname__", "<lambda>").replace("<locals>.", "")
    if "<lambda>" in own:
        raise TypeError("this function has no name of its own; give it one with name=")
    # The main module is __mp_main__ in a child that multiprocessing spawns.
    return re.sub(r"^__(mp_)?main__\.", "", f"{function.__module__}.{own}")


def _script_of(function: Callable[..., Any]) -> str | None:
    """The main program's file name, if the function is its own. Its name does not tell that."""
    if function.__module__ not in ("__main__", "__mp_main__"):
        return None
    return os.path.basename(getattr(sys.modules.get(function.__module__), "__file__", ""))


def _cells_of(function: Callable[..., Any]) -> dict[str, Any]:
    inner = inspect.unwrap(function)
    if not inspect.isfunction(inner):
        return {}
    return dict(zip(inner.__code__.co_freevars, inner.__closure__ or ()))


def _fields_of(owner: object) -> dict[str, Any]:
    if isinstance(owner, functools.partial):
        return {f"{position}_id": value for position, value in enumerate(owner.args)}
    kind = owner if isinstance(owner, type) else type(owner)
    fields = {"class": kind.__qualname__}
    if not isinstance(owner, type):
        slots = (name for each in kind.__mro__ for name, member in vars(each).items()
                 if inspect.ismemberdescriptor(member) and hasattr(each, "__slots__"))
        fields.update({name: getattr(owner, name, "") for name in slots})
        fields.update(getattr(owner, "__dict__", {}))
    return fields


def _origin(script: str | None, cells: dict[str, Any], owner: object) -> str:
    """A digest of the text and the ids that the function has beside its arguments. Other values are
    more often counters or clients than part of the action."""
    known = list(_fields_of(owner).items())
    for key, cell in cells.items():
        with suppress(ValueError):  # It is not assigned yet.
            known.append((key, cell.cell_contents))
    telling = sorted((key, str(value)) for key, value in known
                     if isinstance(value, (str, UUID, PurePath, Enum))
                     or (isinstance(value, int) and _ID_NAME.search(key)))
    return hashlib.sha256(ascii([script, telling]).encode()).hexdigest()[:16]


def identifier(function: Callable[..., Any], id: str | Callable[..., str] | None,
               ignore: Collection[str], has_own_name: bool) -> Callable[..., dict[str, Any]]:
    """Gives the function that finds a call's `arguments`, and its `id` or `origin`."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters)
    wanted = list(inspect.signature(id).parameters) if callable(id) else []
    script = _script_of(function) if has_own_name else None
    cells = _cells_of(function)
    # A bound method, a partial or a callable object brings an owner of its own.
    bound_owner = None if inspect.isfunction(function) else getattr(function, "__self__", function)
    if strangers := {*({*ignore} - {*cells}), *wanted} - {*parameters}:
        raise TypeError(f"id and ignore name {sorted(strangers)}, which are not among the "
                        f"function's parameters, {parameters}")
    owners = {"self", "cls"} & {*parameters[:1]}
    ignored = {*ignore, *owners}
    cells = {key: cell for key, cell in cells.items() if key not in ignore}

    def identify(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = {key: value for key, value in bound.arguments.items() if key not in ignored}
        for key, value in arguments.items():
            if not is_json(value, isinstance):
                raise TypeError(f"the argument {key} is not JSON, so the function was not run. "
                                f"Pass plain data, or leave it out with ignore=[{key!r}]")
        if id is None:
            owner = next((bound.arguments[key] for key in owners if key not in ignore),
                         bound_owner)
            return {"arguments": arguments, "origin": _origin(script, cells, owner)}
        own = id(**{key: bound.arguments[key] for key in wanted}) if callable(id) else id
        if not isinstance(own, str):
            raise TypeError(f"the id must be a string, not {own!r}; the function was not run")
        return {"arguments": arguments, "id": own}

    return identify


def is_exactly(value: object, kinds: tuple[type, ...]) -> bool:
    """A tuple or a subclass would be replayed as something else."""
    return type(value) in kinds and type(value) is not tuple


def is_json(value: Any, is_a: Callable[[Any, Any], bool], depth: int = 0) -> bool:
    if depth > 200:  # As in a cycle.
        return False
    if is_a(value, (dict,)):
        return all(is_a(key, (str,)) and is_json(each, is_a, depth + 1)
                   for key, each in value.items())
    if is_a(value, (list, tuple)):
        return all(is_json(each, is_a, depth + 1) for each in value)
    return is_a(value, (str, int, bool, type(None))) or (
        is_a(value, (float,)) and math.isfinite(value))
