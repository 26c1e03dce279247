"""The operations of an OpenAPI document that the project holds, as a file or as a dictionary."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from schemalint.documents import parse_document
from schemalint.model.span import InputError, Place, Pointer
from schemalint.model.tool import CAPTURE, Gap
from schemalint.python.changes import PARSERS
from schemalint.python.data import Places, to_data
from schemalint.python.interpreter import Interpreter
from schemalint.python.library.files import path_of
from schemalint.python.limits import MAX_CHAIN
from schemalint.python.values import UNKNOWN, Call, Dict, External, Value, options, text_of
from schemalint.readers.frameworks.routes.endpoints import operations_of_app
from schemalint.readers.frameworks.routes.fastapi import METHODS, router_in
from schemalint.readers.frameworks.routes.operation import Operation, Parameter, Response, Source, listed
from schemalint.readers.python.group import Group

_SUFFIXES = (".json", ".yaml", ".yml")
_LOADERS = (*PARSERS, "builtins.open(", "io.open(", "pathlib.Path(", "copy.")
_BESIDE_OPERATIONS = frozenset(("openapi", "info", "servers", "host", "basePath", "security", "securitySchemes"))
_CHANGED = "the code changes its OpenAPI specification before use, so the file does not show the tools"


def operations_of_document(server: Group, document: Value | None, call: Call) -> list[Operation]:
    if router_in(document):
        return operations_of_app(server, document, call)
    span = call.site.module.span(call.site.node)
    changes = server.registry.interpreter.changes.of_documents
    loaded = (each for each in options(document or UNKNOWN) if isinstance(each, External))
    if any(_BESIDE_OPERATIONS.isdisjoint(keys) for each in loaded for keys in changes.get(each, ())):
        server.unresolved.append(Gap(span, _CHANGED, CAPTURE))
        return []
    try:
        sources = (_source(server.registry.interpreter, each, call) for each in options(document or UNKNOWN))
        source = next(filter(None, sources), None)
    except InputError as error:
        server.registry.interpreter.problems.append(error.problem)
        return []
    if source is None or ... in source.at(("paths",)):
        reason = "its OpenAPI specification was not read, as it is not a file or a dictionary in the project"
        server.unresolved.append(
            Gap(span, reason if source is None else "its OpenAPI specification lists unknown paths")
        )
    return list(_operations(source, server, call)) if source else []


def _source(interpreter: Interpreter, document: Value, call: Call) -> Source | None:
    if isinstance(document, Dict):
        places: Places = {}
        return Source(to_data(document, places), lambda at: _not_editable(places.get(at)))
    path = next(_files(interpreter, document, call), None)
    if path is None:
        return None
    interpreter.touched.add(path)
    parsed = parse_document(path, interpreter.sources.text(path))

    def locate(pointer: Pointer) -> Place | None:
        try:
            return _not_editable(parsed.place((0, *pointer)))
        except (KeyError, IndexError, TypeError):
            return None

    return Source(next(iter(parsed.values), None), locate)


def _not_editable(place: Place | None) -> Place | None:
    """Fixes know the shapes of tools, and not OpenAPI."""
    return place and Place("derived", place.span)


def _files(interpreter: Interpreter, loaded: Value, call: Call) -> Iterator[str]:
    """A relative path is tried from each folder between the server's file and the project's root."""
    inside = os.path.join(os.path.realpath(interpreter.root), "")
    for written in _paths(loaded):
        folder = os.path.dirname(call.site.module.path)
        for _ in range(MAX_CHAIN):
            path = os.path.normpath(os.path.join(folder, written))
            is_own = "\0" not in path and interpreter.sources.resolve(path).startswith(inside)
            if is_own and _exists(interpreter, path):
                yield path
            if folder == interpreter.root:
                break
            folder = os.path.dirname(folder)


def _exists(interpreter: Interpreter, path: str) -> bool:
    try:
        interpreter.sources.read(path)
    except InputError:
        return False
    return True


def _paths(value: Value, depth: int = 0) -> Iterator[str]:
    """Of the files that a value was loaded from. A URL that ends as a file does is none of them."""
    for option in options(value):
        path = path_of(option) or text_of(option)
        if path and path.lower().endswith(_SUFFIXES):
            yield path
        elif isinstance(option, External) and depth < MAX_CHAIN:
            parts = [text_of(part) or "" for part in option.arguments]
            if option.name in ("pathlib.Path()", "os.path.join()") and all(parts):
                yield from (path for path in [os.path.join("", *parts)] if path.lower().endswith(_SUFFIXES))
            elif option.name.startswith(_LOADERS):
                for inner in (*option.arguments[:1], option.parent or UNKNOWN):
                    yield from _paths(inner, depth + 1)


def _operations(source: Source, server: Group, call: Call) -> Iterator[Operation]:
    fallback = Place("derived", call.site.module.span(call.site.node))
    files = frozenset(server.registry.interpreter.touched)
    for path in (path for path in source.at(("paths",)) if isinstance(path, str)):
        item = source.target(("paths", path))
        for method in (method for method in METHODS if isinstance(source.at(item).get(method), dict)):
            at = (*item, method)
            written = source.at(at)
            texts = {key: _text(written.get(key)) for key in ("operationId", "summary", "description")}
            unknown = {
                "name": texts["operationId"] == "…",
                "description": "…" in (texts["summary"], texts["description"]),
            }
            yield Operation(
                method.upper(),
                path,
                texts["operationId"],
                texts["summary"],
                texts["description"],
                frozenset(tag if isinstance(tag, str) else None for tag in listed(written.get("tags"))),
                source,
                _parameters(source, at, item),
                _body(source, source.target((*at, "requestBody"))) if "requestBody" in written else None,
                _response(source, (*at, "responses")),
                call.site,
                (source.locate((*at, "operationId")) or source.locate(at) or fallback).span,
                described_at=source.locate((*at, "description" if texts["description"] else "summary")),
                uncertain=frozenset(part for part, is_unknown in unknown.items() if is_unknown),
                dependencies=files,
            )


def _text(value: Any) -> str | None:
    return "…" if value is ... else value if isinstance(value, str) else None


def _parameters(source: Source, *owners: Pointer) -> list[Parameter]:
    """An operation's own replace those of its path."""
    found: dict[tuple[str, str], Parameter] = {}
    for owner in owners:
        for index in range(len(listed(source.at(owner).get("parameters")))):
            at = source.target((*owner, "parameters", index))
            written = source.at(at)
            name, location = written.get("name"), written.get("in")
            if isinstance(name, str) and isinstance(location, str):
                schema = (*at, "schema") if "schema" in written else _content(source, at)[1] or (*at, "schema")
                details = written.get("description"), written.get("example"), at
                found.setdefault(
                    (name, location), Parameter(name, location, written.get("required") is True, schema, *details)
                )
    return list(found.values())


def _content(source: Source, at: Pointer) -> tuple[str | None, Pointer | None]:
    """The first media type, and its schema."""
    media_type = next((key for key in source.at((*at, "content")) if isinstance(key, str)), None)
    has_schema = media_type and "schema" in source.at((*at, "content", media_type))
    return media_type, (*at, "content", media_type, "schema") if media_type and has_schema else None


def _body(source: Source, at: Pointer) -> Parameter | None:
    written, schema = source.at(at), _content(source, at)[1]
    if schema is None:
        return None
    return Parameter("body", "body", written.get("required") is True, schema, written.get("description"), written=at)


def _response(source: Source, at: Pointer) -> Response | None:
    status = min((key for key in source.at(at) if str(key).startswith("2")), key=str, default=None)
    return None if status is None else Response(status, ..., *_content(source, source.target((*at, status))))
