"""The types of a store's fields: a JSON Schema, which grows as new fields turn up in the data."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, get_args

from citewell_indexer.domain.filters import Value, shortened
from citewell_indexer.errors import InvalidArgumentError, WrongTypeError, quoted
from citewell_indexer.text.times import is_full_date, period

Fields = Mapping[str, Any]  # A JSON object.
_Path = tuple[str, ...]
_Flag = Literal["searchable", "retrievable", "quotable", "unquotable"]

MAX_FIELDS = 1000  # Records that use ids as names would otherwise grow it without end.
_TYPES = ("string", "number", "integer", "boolean", "datetime", "geolocation", "object")
_FLAGS = ("indexable", "searchable", "retrievable", "completable")
_SCALARS = frozenset([str, int, float, bool])
_GUESS = "fromFrontMatter"
_COORDINATES = ("latitude", "longitude")
_KEY_PROPERTIES = ("title", "description", "uri", "category", "create_time", "update_time")

sorted_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Field(NamedTuple):
    type: str
    repeated: bool = False
    indexable: bool = True
    searchable: bool = True
    retrievable: bool = True
    completable: bool = False
    key_property: str = ""
    quotable: bool = True  # Whether it is searchable, and may also be shown as text.
    is_guess: bool = False  # Whether only front matter has had it. Any other value then decides its type.

    @property
    def unquotable(self) -> bool:
        """Whether it is searched, and never shown."""
        return self.searchable and not self.quotable

    @property
    def is_numeric(self) -> bool:
        return self.type in ("number", "integer", "datetime")


@dataclass(frozen=True)
class Schema:
    text: str = '{"type": "object", "properties": {}}'

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By path, with dots between the names. Raises ValueError for a schema that makes no sense."""
        return dict(_declared(self._root, (), repeated=False))

    @cached_property
    def coordinates(self) -> dict[str, Field]:
        """The numbers inside each geolocation, which are indexable if it is."""
        return {
            f"{name}.{part}": Field("number", field.repeated, field.indexable)
            for name, field in self.fields.items()
            if field.type == "geolocation"
            for part in _COORDINATES
        }

    @cached_property
    def _root(self) -> Any:
        return json.loads(self.text)

    def admitting(self, fields: Fields) -> "Schema":
        """This schema with any new fields. Raises WrongTypeError."""
        if self._takes_as_it_is(fields):
            return self
        known = dict(self.fields)
        new: dict[_Path, tuple[str, bool]] = {}
        for path, value, in_list in self._values(fields, ()):
            name, dynamic = ".".join(path), self._is_on("dynamic")
            field = known.get(name)
            if field is None:
                if dynamic and len(known) < MAX_FIELDS and value != "":
                    known[name] = Field(kind := self._detect(value), in_list)
                    new[path] = kind, in_list
            elif field.is_guess and value != "":
                kind = self._detect(value)
                known[name] = Field(kind, in_list or (field.repeated and kind == "string"))
                new[path] = kind, known[name].repeated
            elif not _fits(value, field.type):
                raise _wrong_type(name, field, value)
            elif in_list and not field.repeated:
                # One tag and then several is usual. Anything else that turns into a list is a mistake.
                if not (dynamic and field.type == "string"):
                    raise _wrong_type(name, field, [value])
                known[name], new[path] = field._replace(repeated=True), (field.type, True)
        return self._with(new) if new else self

    def guessing(self, guesses: Mapping[str, tuple[str, bool]]) -> "Schema":
        """This schema with fields from front matter, each with its type and whether it is a list."""
        new: dict[_Path, tuple[str, bool]] = {(name,): guess for name, guess in guesses.items()}
        is_open = self._is_on("dynamic") and len(self.fields.keys() | guesses.keys()) <= MAX_FIELDS
        return self._with(new, are_guesses=True) if is_open else self

    def attributes(self, fields: Fields) -> dict[str, list[Value]]:
        found: defaultdict[str, list[Value]] = defaultdict(list)
        for name, value in self._named_values(fields):
            field = self.fields.get(name) or self.coordinates.get(name)
            usable = field and (field.indexable or field.completable) and _fits(value, field.type)
            if field and usable and (attribute := _attribute(value, field.type)) is not None:
                found[name].append(attribute)
        return found

    def names_in(self, fields: Fields) -> set[str]:
        """Of the fields that have a value, declared or not."""
        return {name for name, value in self._named_values(fields) if value != ""}

    def warnings(self) -> list[str]:
        """About keys that look as if they did something, and do not."""
        ignored = [
            f"{quoted(key)} of the field {quoted(name)} was ignored. {advice}"
            for name, node in _nodes(self._root, "")
            for key, value in node.items()
            if (advice := _advice(key, value))
        ]
        unsaid = [
            f"The field {quoted(name)} is searchable, but no snippet or answer may quote it. Set "
            "retrievable to true if one may, and otherwise to false."
            for name, field in self.fields.items()
            if field.unquotable
            and not any("retrievable" in node for own, node in _nodes(self._root, "") if own == name)
        ]
        return ignored + unsaid

    @cached_property
    def withholds_any(self) -> bool:
        """Whether a field is searched, and never shown."""
        return any(field.unquotable for field in self.fields.values())

    def stamp(self, fields: Fields) -> str:
        """Changes with what a record's text and vector are made of. Empty if that is all of its fields."""
        if (quotable := self.keeping("quotable", fields)) == fields:
            return ""
        made_of = sorted_json([quotable, self.keeping("unquotable", fields)])
        return hashlib.sha256(made_of.encode()).hexdigest()[:16]

    def keeping(self, flag: _Flag, fields: Fields) -> Fields:
        """Without the fields that lack the flag."""
        if flag in self._universal_flags:
            return fields
        if _is_flat(fields):
            declared, other = self.fields, self._undeclared
            return {name: value for name, value in fields.items() if getattr(declared.get(name, other), flag)}

        def kept(value: Any, name: str) -> Any:
            field = self.fields.get(name)
            if isinstance(value, list) and any(isinstance(item, dict) for item in value):
                return [own for item in value if (own := kept(item, name)) is not None] or None
            if isinstance(value, dict) and not (field and field.type == "geolocation"):
                pairs = ((key, kept(item, f"{name}.{key}" if name else key)) for key, item in value.items())
                return {key: own for key, own in pairs if own is not None} or None
            return value if getattr(field or self._undeclared, flag) else None

        return kept(fields, "") or {}

    def key_text(self, key_property: str, fields: Fields) -> str:
        """The value of the field that is mapped to a key property, such as the title."""
        if name := self._key_fields.get(key_property):
            values = (value for path, value, _ in self._values(fields, ()) if ".".join(path) == name)
            return next((value for value in values if isinstance(value, str)), "")
        return ""

    @cached_property
    def _key_fields(self) -> dict[str, str]:
        return {
            field.key_property: name
            for name, field in self.fields.items()
            if field.key_property and field.quotable
        }

    @cached_property
    def _undeclared(self) -> Field:
        used = self._is_on("dynamic")
        return Field("", searchable=used, retrievable=used, quotable=used)

    @cached_property
    def _universal_flags(self) -> set[str]:
        leaves = [self._undeclared, *(field for field in self.fields.values() if field.type != "object")]
        return {flag for flag in get_args(_Flag) if all(getattr(field, flag) for field in leaves)}

    def _takes_as_it_is(self, fields: Fields) -> bool:
        """A quick test, which most records pass: each value is a scalar of its field's type."""
        for name, value in fields.items():
            field = self.fields.get(name)
            if not (field and type(value) in _SCALARS and not field.is_guess and _fits(value, field.type)):
                return False
        return True

    def _is_on(self, option: str) -> bool:
        return self._root.get(option) not in ("false", False)

    def _named_values(self, fields: Fields) -> Iterable[tuple[str, Any]]:
        return fields.items() if _is_flat(fields) else self._nested_values(fields)

    def _nested_values(self, fields: Fields) -> Iterator[tuple[str, Any]]:
        for path, value, _ in self._values(fields, ()):
            yield (name := ".".join(path)), value
            for part in _COORDINATES if isinstance(value, dict) else ():
                if f"{name}.{part}" in self.coordinates and type(value.get(part)) in (int, float):
                    yield f"{name}.{part}", value[part]

    def _values(self, value: Any, path: _Path, in_list: bool = False) -> Iterator[tuple[_Path, Any, bool]]:
        """Every object and every value in it, each with whether it is an element of a list."""
        if isinstance(value, list):
            for item in value:
                yield from self._values(item, path, True)
            return
        if path and value is not None:
            yield path, value, in_list
        if isinstance(value, dict) and self.fields.get(".".join(path), Field("")).type != "geolocation":
            for name, item in value.items():
                yield from self._values(item, (*path, name))

    def _detect(self, value: Any) -> str:
        if isinstance(value, str):
            return "datetime" if self._is_on("datetime_detection") and is_full_date(value) else "string"
        # Never "integer": a price of 3 may be followed by one of 3.5.
        return {bool: "boolean", dict: "object"}.get(type(value), "number")

    def _with(self, new: Mapping[_Path, tuple[str, bool]], *, are_guesses: bool = False) -> "Schema":
        root = json.loads(self.text)
        for (*parents, name), (kind, is_list) in new.items():
            node = root
            for parent in parents:
                node = node.setdefault("properties", {}).setdefault(parent, {"type": "object"})
                while node.get("type") == "array":
                    node = node["items"]
            flags = {} if kind == "object" else dict.fromkeys(_FLAGS[:3], True)
            own = node.setdefault("properties", {}).get(name)
            if own is None or own.get(_GUESS):
                own = {"type": kind, **flags}
            own = {"type": "array", "items": own} if is_list else own
            node["properties"][name] = {**own, _GUESS: True} if are_guesses else own
        return schema_of(json.dumps(root, ensure_ascii=False))


@lru_cache(maxsize=256)
def schema_of(text: str | None) -> Schema:
    """Shared, so that a schema is read once and not for every request."""
    return Schema(text) if text else Schema()


def checked_schema(definition: Fields) -> Schema:
    root = json.loads(json.dumps(definition))
    for _, node in _nodes(root, ""):
        node.pop(_GUESS, None)  # Whoever sends a schema declares all that is in it.
    schema = Schema(json.dumps(root, ensure_ascii=False))
    try:
        if definition.get("type", "object") != "object":
            raise ValueError("its type must be object")
        if len(schema.fields) > MAX_FIELDS:
            raise ValueError(f"it has more than {MAX_FIELDS:,} fields")
    except ValueError as error:
        raise InvalidArgumentError(f"The schema cannot be used: {error}.") from error
    return schema


def _declared(node: Any, path: _Path, *, repeated: bool) -> Iterator[tuple[str, Field]]:
    properties = node.get("properties", {})
    if not isinstance(properties, dict):
        raise ValueError("properties must be an object")
    for own, child in properties.items():
        name, is_list = ".".join([*path, own]), False
        while isinstance(child, dict) and child.get("type") == "array":
            items, is_list = child.get("items"), True
            child = {**child, "type": None, "items": None, **items} if isinstance(items, dict) else None
        if not isinstance(child, dict) or child.get("type") not in _TYPES:
            raise ValueError(f"{quoted(name)} needs a type: {', '.join(_TYPES)}, or an array of one in items")
        key = child.get("keyPropertyMapping", "")
        if key and key not in _KEY_PROPERTIES:
            raise ValueError(f"keyPropertyMapping of {quoted(name)} must be {' or '.join(_KEY_PROPERTIES)}")
        indexable, searchable, retrievable, completable = (child.get(own) in (True, "true") for own in _FLAGS)
        flags = indexable or bool(key), searchable or bool(key), retrievable, completable
        # To map a field to the title or the link is to ask for it to be shown, unless it says otherwise.
        is_shown = retrievable or (key in ("title", "uri") and "retrievable" not in child)
        quotable, is_guess = flags[1] and is_shown, child.get(_GUESS) is True
        yield name, Field(child["type"], repeated or is_list, *flags, key, quotable, is_guess)
        if child["type"] == "object":
            yield from _declared(child, (*path, own), repeated=repeated or is_list)


def _nodes(node: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each part of a schema that describes a field."""
    if not isinstance(node, dict):
        return
    if name:
        yield name, node
    yield from _nodes(node.get("items"), name)
    if isinstance(properties := node.get("properties"), dict):
        for own, child in properties.items():
            yield from _nodes(child, f"{name}.{own}" if name else own)


def _advice(key: str, value: Any) -> str:
    known = {own.lower(): own for own in (*_FLAGS, "keyPropertyMapping", "dynamicFacetable")}
    if key == "dynamicFacetable" and value in (True, "true"):
        return "Facets are never chosen for you: make the field indexable, and name it in facet_specs."
    if key in known.values():
        return ""
    if close := get_close_matches(key.lower(), known, 1, 0.8):
        return f"Did you mean {known[close[0]]}?"
    # Other engines have flags such as filterable and sortable. JSON Schema's dialects have nullable.
    return f"The flags are {', '.join(_FLAGS)}." if key.endswith("able") and key != "nullable" else ""


def _is_flat(fields: Fields) -> bool:
    return _SCALARS.issuperset(map(type, fields.values()))


def _fits(value: Any, kind: str) -> bool:
    if isinstance(value, str):  # Exports write an empty string for whatever is missing.
        return kind == "string" or not value or (kind == "datetime" and period(value) is not None)
    if isinstance(value, bool):
        return kind == "boolean"
    if isinstance(value, dict):
        return kind in ("object", "geolocation")
    return kind == "number" or (kind == "integer" and value % 1 == 0)


def _attribute(value: Any, kind: str) -> Value | None:
    if kind == "string":
        return shortened(value)
    if value == "" or isinstance(value, dict):
        return None
    if kind == "datetime":
        return float((period(value) or [0])[0])
    return json.dumps(value) if kind == "boolean" else float(value)


def _wrong_type(name: str, field: Field, value: Any) -> WrongTypeError:
    shown = json.dumps(value, ensure_ascii=False)
    return WrongTypeError(name, field.type, shown if len(shown) <= 80 else shown[:80] + "...")
