"""What tells one call from another: the function's name, its arguments, and its id or origin."""
import inspect
import math
from collections.abc import Callable, Collection, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from .origin import Origin

_MAIN = ("__main__", "__mp_main__")  # The second in a child that multiprocessing spawns.
_NAMESPACES_MAX = 2  # Folders with no __init__.py above a module, which its name may begin with.


def _file_of(function: Callable[..., Any]) -> Path | None:
    file = getattr(inspect.unwrap(function), "__globals__", {}).get("__file__")
    return Path(file).resolve() if file else None


def _module_names(file: Path) -> Iterator[str]:
    """Those that it may be imported by, which depends on where Python searches."""
    path = file.parent if file.name == "__init__.py" else file.with_suffix("")
    packages = takewhile(lambda folder: (folder / "__init__.py").exists(), path.parents)
    parts = path.parts[-(len(list(packages)) + 1 + _NAMESPACES_MAX):]
    for start in range(len(parts)):
        if all(map(str.isidentifier, parts[start:])):
            yield ".".join(parts[start:])


def names_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Its `name`, and as `aliases` those that it has if its file is run or imported another way."""
    own = getattr(function, "__qualname__", "<lambda>").replace("<locals>.", "")
    if "<lambda>" in own:
        raise TypeError("this function has no name of its own; give it one with name=")
    name = own if function.__module__ in _MAIN else f"{function.__module__}.{own}"
    file = _file_of(function)
    names = {own, *(f"{module}.{own}" for module in (_module_names(file) if file else ()))}
    return {"name": name, "aliases": sorted(names - {name})}


def identifier(function: Callable[..., Any], id: str | Callable[..., str] | None,
               ignore: Collection[str], has_own_name: bool) -> Callable[..., dict[str, Any]]:
    """Gives the function that finds a call's `arguments`, and its `id` or `origin`."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters)
    wanted = list(inspect.signature(id).parameters) if callable(id) else []
    origin = Origin(function, _file_of(function) if has_own_name else None, ignore)
    if strangers := {*({*ignore} - {*origin.cells, "self", "cls"}), *wanted} - {*parameters}:
        raise TypeError(f"id and ignore name {sorted(strangers)}, which are not among the "
                        f"function's parameters, {parameters}")
    owners = {"self", "cls"} & {*parameters[:1]}
    ignored = {*ignore, *owners}

    def identify(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = {key: value for key, value in bound.arguments.items() if key not in ignored}
        for key, value in arguments.items():
            if not is_json(value, isinstance):
                raise TypeError(f"the argument {key} is not JSON, so the function was not run. "
                                f"Pass plain data, or leave it out with ignore=[{key!r}]")
        if id is None:
            objects = (bound.arguments[key] for key in owners if key not in ignore)
            return {"arguments": arguments, "origin": origin.digest(*objects)}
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
