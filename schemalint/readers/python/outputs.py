"""Models that are given to a provider as the shape of its answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from schemalint.model.profile import Profile
from schemalint.python.fields import record_kind
from schemalint.python.values import Call, Class
from schemalint.readers.python.definition import Definition

if TYPE_CHECKING:
    from schemalint.readers.python.registry import Registry

_KEYWORDS = ("response_format", "text_format", "output_format", "response_schema", "output_type", "output_schema")
_MAKE_STRICT = ("openai", "agents")
_PACKAGES = (*_MAKE_STRICT, "anthropic", "google", "pydantic_ai", "langchain", "litellm", "agno")


def notice_output(registry: Registry, callee: str, call: Call) -> None:
    model = (
        call.argument(0, "schema") if callee.endswith(".with_structured_output") else call.argument(None, *_KEYWORDS)
    )
    if not isinstance(model, Class) or not record_kind(model) or not callee.startswith(_PACKAGES):
        return
    is_strict = callee.startswith(_MAKE_STRICT)
    output = Definition(registry, callee.partition(".")[0], Profile(target="openai" if is_strict else None), call.site)
    output.is_grouped = True
    output.name, output.span, output.strict = model.node.name, model.scope.module.name_span(model.node), is_strict
    output.set_schema(model)
    if is_strict:
        from schemalint.python.schema.strict import make_strict

        make_strict(output.schema)
    registry.outputs.append(output)
