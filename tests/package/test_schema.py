"""The JSON Schema agrees with the program's own reader, and accepts what the project shows."""
import copy
import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml
from jsonschema import Draft7Validator

from support import Json, config
from support.program import PROGRAM, ROOT, Onceward

SCHEMA = json.loads((ROOT / "packaging" / "onceward.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)
RECIPES = {path.stem: yaml.safe_load(path.read_text())["with"]
           for path in (ROOT / "recipes").glob("*.yaml")}
NONSENSE = "zzzzzzzz"
# What the reader says of a value of the wrong type. Its other rules are beyond a schema.
WRONG_TYPE = re.compile(r"expected (a duration|a size|a whole number|true or false|an address and"
                        r"|a status|a list|a mapping|a single value)|a JSON pointer starts")
Place = tuple[str | int, ...]


def whole(part: Json) -> Json:
    """A configuration around a route, a lookup or an intent; anything else is one already."""
    if not {"route", "lookup", "intent"} & set(part):
        return part
    step = config.step({"name": "r", **part.get("route", {"exec": {"argv": ["a"]}})})
    step.update({"lookup": part["lookup"]} if "lookup" in part else {})
    return {"destinations": {"d": config.destination(step, **part.get("intent", {}))}}


SAMPLES = [whole(part) for part in
           yaml.safe_load_all(Path(__file__).with_name("every-key.yaml").read_text())]


def places(value: Json, place: Place = ()) -> Iterator[tuple[Place, Json]]:
    yield place, value
    if isinstance(value, (dict, list)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(child, (*place, key))


def changed(document: Json, place: Place, value: Json) -> Json:
    """None takes the key out."""
    parent = document = copy.deepcopy(document)
    for key in place[:-1]:
        parent = parent[key]
    if value is None:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    return document


def refusal(document: Json) -> str:
    """`serve` reads the configuration, and then stops at this address. "" if it got that far."""
    done = subprocess.run([PROGRAM, "serve", "--config", "/dev/stdin", "--listen", "?", "--json"],
                          input=json.dumps(document), env={"CA": __file__}, text=True,
                          capture_output=True)
    assert done.returncode == 2, done.stdout + done.stderr
    detail: str = json.loads(done.stdout)["detail"]
    return "" if '"?"' in detail else detail


def listed(message: str, what: str) -> set[str] | None:
    found = re.search(rf'unknown {what} "{NONSENSE}"; expected one of: (.*)', message)
    return set(found[1].split(", ")) if found else None


def complaints(errors: Iterable[Any], keyword: str, place: Place) -> Iterator[Json]:
    """The parts of the schema whose `keyword` fails at that place."""
    for error in errors:
        if error.validator == keyword and tuple(error.absolute_path) == place:
            yield error.schema
        yield from complaints(error.context, keyword, place)


def new_places() -> Iterator[tuple[Json, Place, Json]]:
    """Each once, though the samples share their outer parts."""
    seen = set()
    for sample in SAMPLES:
        for place, value in places(sample):
            if (kind := (place, type(value))) not in seen:
                seen.add(kind)
                yield sample, place, value


def test_both_accept_the_samples() -> None:
    Draft7Validator.check_schema(SCHEMA)
    for sample in SAMPLES:
        assert refusal(sample) == ""
        VALIDATOR.validate(sample)


def test_both_know_the_same_keys() -> None:
    met = []
    for sample, place, value in new_places():
        if not isinstance(value, dict):
            continue
        document = changed(sample, (*place, NONSENSE), 1)
        if keys := listed(refusal(document), "key"):
            closed = complaints(VALIDATOR.iter_errors(document), "additionalProperties", place)
            assert keys in [set(part["properties"]) for part in closed], place
            met.append(keys)

    used = {key for place, _ in places(SAMPLES) for key in place}
    for place, part in places(SCHEMA):
        if isinstance(part, dict) and part.get("additionalProperties") is False:
            if "with" not in place:
                keys = set(part["properties"])
                assert keys in met and keys <= used, f"every-key.yaml does not cover {place}"


def test_both_know_the_same_values() -> None:
    for sample, place, value in new_places():
        if not place or isinstance(value, (dict, list)):
            continue
        document = changed(sample, place, NONSENSE)
        message, errors = refusal(document), list(VALIDATOR.iter_errors(document))
        if words := listed(message, "(?:value|recipe)"):
            assert words in [set(part["enum"]) for part in complaints(errors, "enum", place)], place
        assert message or not errors, f"only the schema refuses {place}"
        assert errors or not WRONG_TYPE.search(message), f"only the reader says: {message}"


def test_both_require_the_same_keys() -> None:
    for sample, place, _ in new_places():
        # A commit needs these, and the lookup of one does not.
        if place and isinstance(place[-1], str) and place[-2:] not in [("git", "text"),
                                                                       ("git", "message")]:
            document = changed(sample, place, None)
            message, is_valid = refusal(document), VALIDATOR.is_valid(document)
            assert message or is_valid, f"only the schema requires {place}"
            assert "is missing" not in message or not is_valid, f"only the reader says: {message}"


def test_it_has_the_parameters_of_every_recipe() -> None:
    rules = SCHEMA["definitions"]["destination"]["allOf"]
    described = {rule["if"]["properties"]["recipe"]["const"]: rule["then"]["properties"]["with"]
                 for rule in rules}
    assert set(described) == set(RECIPES)
    for name, parameters in RECIPES.items():
        assert set(described[name]["properties"]) == set(parameters), name
        assert set(described[name]["required"]) == {key for key, terms in parameters.items()
                                                    if terms.get("required")}, name


def test_it_accepts_the_file_of_init(onceward: Onceward) -> None:
    onceward.run("init").expect(0)
    text = (onceward.folder / "onceward.yaml").read_text()
    VALIDATOR.validate(yaml.safe_load(text))
    with_tracker = yaml.safe_load(re.sub(r"^  # (?=tracker:| )", "  ", text, flags=re.MULTILINE))
    assert "tracker" in with_tracker["destinations"]
    VALIDATOR.validate(with_tracker)


@pytest.mark.parametrize("path", [*ROOT.glob("examples/**/onceward.yaml"),
                                  ROOT / "packaging" / "systemd" / "onceward.yaml"], ids=str)
def test_it_accepts_the_examples(path: Path) -> None:
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


def test_it_accepts_the_configurations_in_the_docs() -> None:
    """A block is a whole configuration, or some keys of one of its parts."""
    parts = [SCHEMA, *(SCHEMA["definitions"][name]
                       for name in ("destination", "intent", "step", "route", "lookup", "http"))]
    known = {key for part in parts for key in part["properties"]}
    count = 0
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.M | re.S):
            shown = yaml.safe_load(block)
            # Destinations, shown without their key.
            if all(isinstance(part, dict) and "recipe" in part for part in shown.values()):
                shown = {"destinations": shown}
            if "{{with." in block or "jobs" in shown or not known & set(shown):
                continue  # A recipe, or a file of another program's.
            fitting = [part for part in parts if set(shown) <= set(part["properties"])]
            assert fitting, f"{page}: no part of the configuration has the keys {set(shown)}"
            Draft7Validator({"definitions": SCHEMA["definitions"],
                             "properties": fitting[0]["properties"]}).validate(shown)
            count += 1
    assert count >= 15
