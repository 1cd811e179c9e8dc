"""What tells one call from another: the function's name, its arguments, and its id or origin."""
import inspect
import math
import sys
from collections.abc import Callable, Collection
from itertools import takewhile
from pathlib import Path
from typing import Any

from .origin import Origin, cells_of

_MAIN = ("__main__", "__mp_main__")  # The second in a child that multiprocessing spawns.


def _file_of(function: Callable[..., Any]) -> Path | None:
    file = getattr(sys.modules.get(function.__module__), "__file__", None)
    return Path(file).resolve() if file else None


def names_of(function: Callable[..., Any]) -> dict[str, str]:
    """Its `name`, and as `alias` the one that it has if its file is run and not imported, or the
    other way round."""
    own = getattr(function, "__qualname__", "<lambda>").replace("<locals>.", "")
    if "<lambda>" in own:
        raise TypeError("this function has no name of its own; give it one with name=")
    if function.__module__ not in _MAIN:
        return {"name": f"{function.__module__}.{own}", "alias": own}
    module = getattr(sys.modules[function.__module__].__spec__, "name", None)
    if not module and (file := _file_of(function)):
        packages = takewhile(lambda folder: (folder / "__init__.py").exists(), file.parents)
        module = ".".join(reversed([file.stem, *(folder.name for folder in packages)]))
    return {"name": own, "alias": f"{module}.{own}"}


def identifier(function: Callable[..., Any], id: str | Callable[..., str] | None,
               ignore: Collection[str], has_own_name: bool) -> Callable[..., dict[str, Any]]:
    """Gives the function that finds a call's `arguments`, and its `id` or `origin`."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters)
    wanted = list(inspect.signature(id).parameters) if callable(id) else []
    cells = cells_of(function)
    # A bound method, a partial or a callable object brings an owner of its own.
    bound_owner = None if inspect.isfunction(function) else getattr(function, "__self__", function)
    if strangers := {*({*ignore} - {*cells}), *wanted} - {*parameters}:
        raise TypeError(f"id and ignore name {sorted(strangers)}, which are not among the "
                        f"function's parameters, {parameters}")
    owners = {"self", "cls"} & {*parameters[:1]}
    ignored = {*ignore, *owners}
    origin = Origin(_file_of(function) if has_own_name else None,
                    {key: cell for key, cell in cells.items() if key not in ignore})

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
            return {"arguments": arguments, "origin": origin.digest(owner)}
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
