"""How a framework calls the code behind a tool."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from schemalint.python.values import Value

Passing = Literal[
    "keywords", "model", "mapping", "args", "json", "dispatch", "request", "positional", "tool_use", "params",
    "message", "call", "envelope", "receiver", "route", "spread", "branch",
]  # fmt: skip
CALL_ARGUMENTS = ("arguments", "input", "args")
CALL_WRAPPERS = ("function", "function_call", "toolUse")
"""The keys under which providers nest a call's name and arguments."""
Screening = Literal["segment", "relative-path"]
"""What a server lets through of a value in a URI: no slash, or no way out of a folder."""


class Parsing(NamedTuple):
    """What pydantic enforces on the arguments. The published schema may claim more."""

    schema: dict[str, Any]
    annotations: Mapping[str, Value]
    """The type that each of the function's parameters is parsed as."""


class Entry(NamedTuple):
    """The callable behind a tool, with the project's own decorators applied.

    | passing | the call |
    | --- | --- |
    | `keywords` | `f(**arguments)`; parameters that the schema lacks are injected by the framework |
    | `model` | one model, dataclass or `TypedDict` parameter holds the arguments as its fields |
    | `mapping` | `f(arguments)` |
    | `args` | `f(args=arguments)`, or under another `keyword` |
    | `envelope` | under `keyword`, the JSON text of `{"name": tool_name, "arguments": arguments}` |
    | `json` | `f(context, arguments_as_json_text)` |
    | `positional` | `f(*arguments.values())` |
    | `tool_use` | `f({"input": arguments})` |
    | `dispatch` | `f(tool_name, arguments)`, shared by all tools of the server |
    | `spread` | `f(tool_name, **arguments)`; shared |
    | `branch` | under `keyword`, the call in any provider's shape; `f` is cut out of a larger function |
    | `request` | the last parameter has `.name` and `.arguments`, also under `.params`; shared |
    | `call` | as `request`, for one tool alone |
    | `params` | the last parameter has the arguments as attributes, also under `.params` |
    | `message` | `f(context, call_next)`, with the arguments as attributes of `context.message` |
    | `receiver` | `f(self)`, with the arguments as the fields of `self`, whose class is `arguments_model` |
    | `route` | `f(**arguments)` as FastAPI makes them of a request; see `routed` |
    """

    function: Value
    passing: Passing
    called_as: str = ""
    """The name that a dispatcher is given."""
    arguments_model: Value | None = None
    """A class that validates the arguments first, as LangChain's `args_schema` does."""
    lifespan: Value | None = None
    """The server's lifespan function: what it yields is the `lifespan_context` of an injected context."""
    renamed: tuple[tuple[str, str], ...] = ()
    """Pairs of a name in the schema and the parameter that it is passed as, where the two differ."""
    parsing: Parsing | None = None
    """None where any validation goes by the published schema."""
    screened: tuple[tuple[str, Screening], ...] = ()
    routed: tuple[tuple[str, str, str | None], ...] = ()
    """Each name in the schema, with the parameter of the route or a dependency that takes it, and the field of that."""
    providers: tuple[Value, ...] = ()
    """The `Depends(...)` that run before a route without being its parameters."""
    keyword: str = "args"
    has_unread_caller: bool = False
    """It was found by its name, and the code that calls it is not followed."""
