"""Results whose shape the tool's output schema refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from schemalint.flow.facts.catching import is_unreachable, only_logs
from schemalint.flow.facts.failures import clause_around
from schemalint.flow.facts.survey import Survey, span_of
from schemalint.flow.facts.syntax import outline, spoken_name
from schemalint.flow.limits import MAX_NESTING
from schemalint.flow.summaries.events import Called, Caught, Entered, Returned, Summary, Tested
from schemalint.flow.syntax import Definition, assignments_in, kept_on_node, names_in, nodes_of, statements_in
from schemalint.flow.values.data import HOLE, ExternalName, FlowValue
from schemalint.model.parameter import forms_of
from schemalint.model.runtime import FILLED_WITH_NULL, RuntimeFault
from schemalint.model.span import Span
from schemalint.model.tool import Tool

Schema = dict[str, Any]

_NAMES = {
    "string": "a string",
    "object": "a dictionary",
    "array": "a list",
    "null": "`None`",
    "number": "a number",
    "integer": "a number",
    "boolean": "a boolean",
    "block": "a content block",
}
_BLOCKS = ("TextContent()", "ImageContent()", "AudioContent()", "EmbeddedResource()")
_CONTAINERS = {"list", "tuple", "dict", "List", "Dict", "Sequence", "Mapping"}
_TEXT = FlowValue(texts=(HOLE,))


class _Result(NamedTuple):
    span: Span
    value: FlowValue | None
    """None where it is `None`."""
    written: ast.AST | None
    is_on_failure: bool


def mismatched_results(survey: Survey, tool: Tool) -> Iterator[RuntimeFault]:
    if tool.output_schema is None or tool.profile.target != "mcp" or not tool.is_resolved("outputSchema"):
        return
    judge = _Judge(tool)
    pending = [call.summary for call in survey.root.events_of(Entered)[-1:]]
    unsure: set[Summary] = set()
    for summary in pending:
        ends = survey.gather(_results_in, [summary])
        pending += dict.fromkeys(end for end in ends if isinstance(end, Summary) and end not in pending)
        faults = [(end, fault) for end in ends if isinstance(end, _Result) and (fault := judge.fault(end))]
        is_own = _is_own(summary, tool)
        is_sure = is_own or (len(faults) == len(ends) and summary not in unsure)
        if not is_own:
            arms = ends if summary in unsure else survey.gather(_results_by_type, [summary])
            if summary in unsure or any(_may_fit(survey, judge, arm) for arm in arms):
                unsure.update(arm for arm in arms if isinstance(arm, Summary))
        for result, (what, wanted) in faults:
            # A helper's other answers, such as `None` for `None`, may be there for other callers.
            is_worded = result.value is not None and isinstance(result.written, ast.JoinedStr | ast.Dict | ast.Constant)
            if is_sure or result.is_on_failure or is_worded:
                yield RuntimeFault(
                    "result-shape", result.span, what, is_sure or (result.is_on_failure and is_worded), wanted
                )


def _is_own(summary: Summary, tool: Tool) -> bool:
    """Whether it is the tool's function, and no helper, wrapper or dispatcher."""
    span = summary.site.module.span(summary.site.node)
    is_defined_here = any(
        it.path == span.path and it.line <= span.line <= it.end_line for it in (tool.span, *tool.headers)
    )
    return is_defined_here or getattr(summary.site.node, "name", "") == tool.name


def _may_fit(survey: Survey, judge: _Judge, end: _Result | Summary) -> bool:
    ends = survey.gather(_results_in, [end]) if isinstance(end, Summary) else [end]
    return any(isinstance(it, Summary) or not judge.fault(it) for it in ends)


def _results_by_type(summary: Summary) -> Iterator[_Result | Summary]:
    """Those that a function picks from by whether it was given a list or a dictionary."""
    for event in summary.events_of(Tested):
        if isinstance(statement := event.site.node, ast.If):
            asked = set(outline(summary.site.node).variables_behind(statement.test))
            if asked & {"isinstance", "type"} and asked & _CONTAINERS and asked & summary.parameters.keys():
                return _results_in(summary, statement.lineno)
    return iter(())


def _results_in(summary: Summary, first_line: int = 0) -> Iterator[_Result | Summary]:
    """What a function returns, or the summaries whose result it hands on untouched."""
    if "yield" in summary.site.module.text and _is_generator(summary.site.node):
        return
    for event in summary.events_of(Returned):
        clause = clause_around(event)
        if (clause and is_unreachable(summary, clause)) or (first_line and span_of(event).line < first_line):
            continue
        # Under a further test, it is an answer to a special case that this tool may never meet.
        fails = clause is not None and event.site.node in clause.body
        written = getattr(event.site.node, "value", None)
        source = _source_of(summary, written)
        callees = [call.summary for call in summary.events_of(Entered) if call.site.node is source]
        if written is None or (type(written) is ast.Constant and written.value is None):
            yield _Result(span_of(event), None, written, fails)
        elif not callees and _gives_text(summary, source):
            yield _Result(span_of(event), _TEXT, written, fails)
        elif not callees:
            yield _Result(span_of(event), event.value, written, fails)
        elif not any(call.site.node is source for call in summary.events_of(Called)) and not _is_constructor(source):
            yield from callees
    yield from _fallen_through(summary)


@kept_on_node
def _is_generator(function: ast.AST) -> bool:
    return any(type(node) in (ast.Yield, ast.YieldFrom) for node in nodes_of(function))


def _gives_text(summary: Summary, call: ast.AST | None) -> bool:
    """The walk knows these for strings only where they hold an argument."""
    is_dump = any(it.site.node is call and it.names == ("json.dumps",) for it in summary.events_of(Called))
    return is_dump or (isinstance(call, ast.Call) and spoken_name(call.func) in ("str", "model_dump_json"))


def _is_constructor(call: ast.AST | None) -> bool:
    """It enters `__init__` and validators, whose results are not the call's."""
    name = spoken_name(call) if call else ""
    return name.lstrip("_")[:1].isupper() or name in ("cls", "model_validate")


def _source_of(summary: Summary, written: ast.AST | None) -> ast.AST | None:
    """Looks through `await`, and through a variable that is set once and never tested."""
    function = summary.site.node
    if type(written) is ast.Name and written.id not in summary.parameters and isinstance(function, Definition):
        values = [value for target, value, _ in assignments_in(function) if getattr(target, "id", "") == written.id]
        tests = (getattr(it, "test", None) or getattr(it, "subject", None) for it in statements_in(function))
        if len(values) == 1 and values[0] and not any(test and written.id in names_in(test) for test in tests):
            written = values[0]
    return written.value if isinstance(written, ast.Await) else written


def _fallen_through(summary: Summary) -> Iterator[_Result]:
    """A last `except` that only logs ends the function without a value."""
    body = getattr(summary.site.node, "body", None)
    last = body[-1] if isinstance(body, list) else None
    if not isinstance(last, ast.Try) or last.finalbody:
        return
    for event in summary.events_of(Caught):
        clause = event.site.node
        if clause in last.handlers and isinstance(clause, ast.ExceptHandler) and all(map(only_logs, clause.body)):
            span = span_of(event)
            yield _Result(span._replace(end_line=span.line, end_column=span.column + len("except")), None, None, True)


class _Judge:
    """Follows the SDK, which validates with pydantic, and fastmcp, which validates the JSON."""

    def __init__(self, tool: Tool) -> None:
        self._root: Schema = tool.output_schema or {}
        self._is_low_level = not tool.profile.generates_schema
        self._parses = tool.framework == "mcp" and not self._is_low_level
        properties = self._root.get("properties")
        is_wrapped = isinstance(properties, dict) and list(properties) == ["result"] and not self._is_low_level
        self._schema = self._root["properties"]["result"] if is_wrapped else self._root

    def fault(self, result: _Result) -> tuple[str, str] | None:
        """What is returned, and what the schema asks for."""
        value = result.value
        if value is not None and any(name.endswith("CallToolResult()") for name in value.names):
            has_part = any(key.lower().replace("_", "") != "content" for key in value.fields or ())
            is_plain = isinstance(result.written, ast.Call) and all(it.arg for it in result.written.keywords)
            return ("a result without structured content", "it") if is_plain and not has_part else None
        if self._is_low_level and isinstance(result.written, ast.Tuple):
            return None
        if self._is_low_level and value is not None and _kind(value) == "array":
            return ("only content blocks", "structured content") if isinstance(result.written, ast.List) else None
        # A model whose only field is `result` has the same schema as a wrapped value.
        is_ambiguous = value is not None and "result" in (value.fields or ()) and self._schema is not self._root
        fault = self._compare(value, result.written, self._schema, 0)
        return fault if fault and (not is_ambiguous or self._compare(value, result.written, self._root, 0)) else None

    def _compare(self, value: FlowValue | None, written: Any, schema: Any, depth: int) -> tuple[str, str] | None:
        kind = "null" if value is None else _kind(value)
        forms = [form for form in forms_of(self._root, schema) if not {"$ref", "anyOf", "oneOf"} & set(form)]
        types = [_types(form) for form in forms]
        if not kind or not forms or depth > MAX_NESTING or not all(types):
            return None
        fitting = [form for form, each in zip(forms, types, strict=True) if self._fits(kind, each, form)]
        if not fitting:
            wanted = dict.fromkeys(_NAMES.get(name, name) for each in types for name in sorted(each))
            return _NAMES[kind], " or ".join(wanted)
        if value is None or len(fitting) > 1:
            return None
        if kind == "array":
            return self._compare_items(value, written, fitting[0], depth)
        return self._compare_fields(value, written, fitting[0], depth) if kind == "object" else None

    def _fits(self, kind: str, types: set[str], form: Schema) -> bool:
        if kind == "block":
            # pydantic takes no model for a dictionary.
            return "object" in types and not (self._parses and not form.get("properties"))
        if self._parses and kind in ("string", "number", "boolean") and types & {"integer", "number", "boolean"}:
            return True
        is_converted = self._parses and kind == "number" and "format" in form
        return kind in types or (kind == "number" and "integer" in types) or is_converted

    def _compare_items(self, value: FlowValue, written: Any, form: Schema, depth: int) -> tuple[str, str] | None:
        items = list(value.items or ())
        nodes = (
            written.elts if isinstance(written, ast.List) and len(written.elts) == len(items) else [None] * len(items)
        )
        for item, node in zip(items, nodes, strict=True):
            if "prefixItems" not in form and (fault := self._compare(item, node, form.get("items"), depth + 1)):
                return f"a list with {fault[0]}", f"{fault[1]} there"
        return None

    def _compare_fields(self, value: FlowValue, written: Any, form: Schema, depth: int) -> tuple[str, str] | None:
        """Only for a display, since code that the walk does not see may change any other dictionary."""
        if not isinstance(written, ast.Dict) or not all(isinstance(key, ast.Constant) for key in written.keys):
            return None
        given = {getattr(key, "value", None): node for key, node in zip(written.keys, written.values, strict=True)}
        properties = form["properties"] if isinstance(form.get("properties"), dict) else {}
        spellings = {str(key).lower().replace("_", "") for key in given}
        # A model may also be filled by the names behind its aliases.
        missing = [key for key in form.get("required", ()) if str(key).lower().replace("_", "") not in spellings]
        if missing:
            return f"a dictionary without `{missing[0]}`", "that key"
        for key, schema in properties.items() if self._parses else ():
            is_filled = isinstance(schema, dict) and schema.get("default", ...) is None
            is_absent = str(key).lower().replace("_", "") not in spellings
            if is_filled and is_absent and (fault := self._compare(None, None, schema, depth + 1)):
                return f"a dictionary without `{key}`, {FILLED_WITH_NULL},", fault[1]
        for key, node in given.items():
            inner = (value.fields or {}).get(key)
            is_none = type(node) is ast.Constant and node.value is None
            schema = properties.get(key, form.get("additionalProperties"))
            if inner and (fault := self._compare(None if is_none else inner, node, schema, depth + 1)):
                return f"{fault[0]} under `{key}`", f"{fault[1].removesuffix(' there')} there"
        return None


def _types(form: Schema) -> set[str]:
    stated = form.get("type") or []
    return set(map(str, stated if isinstance(stated, list) else [stated]))


def _kind(value: FlowValue) -> str | None:
    """Its JSON type, if it can have only one."""
    if value.refs and all(type(ref) is ExternalName and ref.name.endswith(_BLOCKS) for ref in value.refs):
        return "block"
    if value.refs and not value.texts and (constants := value.constants) and not value.is_default:
        types = {type(constant) for constant in constants}
        return "boolean" if types == {bool} else "number" if types <= {int, float} else None
    shapes = {"string": bool(value.texts), "array": value.items is not None, "object": value.fields is not None}
    kinds = [kind for kind, is_possible in shapes.items() if is_possible]
    return kinds[0] if len(kinds) == 1 and not value.refs else None
