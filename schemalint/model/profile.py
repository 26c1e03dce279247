"""How a framework or file format treats the tools declared in it."""

from typing import Literal, NamedTuple


class Profile(NamedTuple):
    target: str | None = None
    """The provider profile that definitions are written for; None where the framework adapts them to any."""
    client: str | None = None
    """The one MCP client that gets the tools, where the server runs inside it."""
    carries_schema: bool = True
    route: Literal["", "namespace", "google-genai"] = ""
    """How definitions get to the provider, where that changes its limits."""
    reads_docstring: bool = False
    """The description comes from a docstring, unless one is given."""
    generates_schema: bool = False
    """The schema comes from type annotations, so it is valid JSON Schema by construction."""
    fixes_parameters: bool = False
    """The parameters are the framework's own, so the author can neither name nor describe them."""
    publishes_null: bool = True
    """False where `T | None` is published as plain `T`, so that a null default there is not the author's fault."""
    validates: Literal["nothing", "types", "schema"] = "nothing"
    """What is enforced before the handler runs. `types` is only the JSON type of each top-level argument."""
    validates_from: str = ""
    """The release that began to enforce the schema, where the project allows both it and older ones."""
    parses_json_text: bool = False
    """A list or an object that arrives as JSON text is parsed first."""
    exceptions: Literal["flagged", "text", "withheld", "fatal"] = "flagged"
    """What becomes of an ordinary exception: sent as an error, sent as plain text, hidden, or the run ends."""
    has_runner: bool = True
    """False until an agent is seen to run the tool, where projects also call such tools themselves."""
    error_classes: tuple[str, ...] = ()
    """Dotted names of exceptions whose message reaches the model; the first is the one to recommend."""
    has_error_flag: bool = False
    """A result can be marked as a failure, so returning one as ordinary text hides it."""
    flags_results: bool = False
    """The server's own middleware looks at each result, and marks the failures."""
    has_output_schema: bool = False
    parameter_text: Literal["field", "annotated", "docstring", "schema"] = "schema"
    """Where to describe a parameter: `Annotated[T, Field(description=)]`, `Annotated[T, "text"]`, Args, or JSON."""
    choices: str | None = None
    """How to limit a parameter to the values at `{}`, where a `Literal` does not reach the model."""
    approval: str | None = None
    """What to write to put a tool behind approval or declare it destructive, for use in help texts."""
