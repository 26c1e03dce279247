"""A function that reads a field which its argument's pydantic model lacks gets no further."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from schemalint.flow.summaries.traces import Way
from schemalint.flow.syntax import kept_on_node, nodes_in
from schemalint.flow.values.data import FlowValue, Object
from schemalint.python.fields import record_kind
from schemalint.python.values import Class, External

_INHERITED = ("_", "model_", "parse_", "schema", "dict", "json", "copy", "construct", "validate", "from_", "update_")
_MAY_SKIP = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.comprehension)
_ADMITS_OTHERS = ("model_config", "Config", "__getattr__", "__getattribute__", "__init__")


def missing_field(way: Way) -> str:
    """As `order.total`, if every way to the sink reads one."""
    for summary, step in way:
        models = {name: cls for name, data in summary.parameters.items() if (cls := _closed_model(data))}
        for line, variable, field in _sure_reads(summary.site.node) if models else ():
            is_earlier = line < getattr(step.site.node, "lineno", 0) and step.site.module is summary.site.module
            if is_earlier and variable in models and not _has(models[variable], field):
                return f"{variable}.{field}"
    return ""


def _closed_model(data: FlowValue) -> Class | None:
    """Its class, if that is wholly known and admits no further attributes."""
    ref = data.refs[0] if len(data.refs) == 1 else None
    if type(ref) is not Object or not ref.exact or record_kind(ref.cls) != "model":
        return None
    for base in ref.cls.mro:
        if isinstance(base, Class):
            is_plain = not (base.node.keywords or base.node.decorator_list) and len(base.node.bases) == 1
            if not is_plain or any(name in base.scope.names for name in _ADMITS_OTHERS):
                return None
        elif not (isinstance(base, External) and base.name.endswith(".BaseModel")):
            return None
    return ref.cls


def _has(cls: Class, field: str) -> bool:
    nodes = (node for base in cls.mro if isinstance(base, Class) for node in ast.walk(base.node))
    spelled = (getattr(node, key, None) for node in nodes for key in ("id", "name", "attr"))
    return field.startswith(_INHERITED) or field in spelled


@kept_on_node
def _sure_reads(function: ast.AST) -> list[tuple[int, str, str]]:
    """The attributes that it reads outside any branch, each after the last line of its statement."""
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return []
    rebound = {it.id for it in ast.walk(function) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    return [read for statement in function.body for read in _reads_in(statement) if read[1] not in rebound]


def _reads_in(statement: ast.stmt) -> Iterator[tuple[int, str, str]]:
    nodes = list(nodes_in(statement)) if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr) else []
    if not any(isinstance(node, _MAY_SKIP) for node in nodes):
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name(variable), field, ast.Load()):
                    yield statement.end_lineno or statement.lineno, variable, field
