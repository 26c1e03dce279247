"""The outcome of a run."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, get_args

from schemalint.model.ability import Ability, Role
from schemalint.model.finding import Finding
from schemalint.model.span import Label, Problem, Span
from schemalint.model.tool import Tool

if TYPE_CHECKING:
    from schemalint.model.usage import Usage


class Factor(NamedTuple):
    reason: str
    points: int


class RatedTool(NamedTuple):
    tool: Tool
    """The definition alone: its `handler`, `places` and `documented` are dropped once the checks have run."""
    risk: int
    factors: tuple[Factor, ...]
    """Their points add up to the risk."""
    server: str = ""
    """The name of its server or agent; failing that, of its file."""
    mcp_server: str = ""
    """Identifies an MCP server as `Finding.server` does. Empty for any other group of tools."""
    abilities: tuple[Ability, ...] = ()
    """The gravest kind first. A kind may come more than once, with different evidence."""
    unknown: Label | None = None
    """Set where code was missing or could not be followed, so that the tool may do more: the place and the reason."""
    server_span: Span | None = None
    """Where its server or agent is made. With `server`, it tells apart servers of the same name."""
    server_id: str = ""
    """Identifies its server or agent as `Finding.server` does."""
    roles: tuple[Role, ...] = ()


def project_risk(tools: Iterable[RatedTool]) -> int:
    """An attacker needs only one tool, so harmless ones neither add to the score nor dilute it."""
    return max((rated.risk for rated in tools), default=0)


class RatedServer(NamedTuple):
    """Tools that a model is shown together: one server, agent or list."""

    name: str
    span: Span
    risk: int
    tools: tuple[RatedTool, ...]

    def trifecta(self) -> dict[Role, list[str]] | None:
        """The names of the tools in each role, if every role has one."""
        names = {role: [it.tool.name for it in self.tools if role in it.roles] for role in get_args(Role)}
        return names if all(names.values()) else None


class ServerRow(NamedTuple):
    """The totals of one MCP server, or of what a project holds outside any."""

    project: str
    name: str
    tools: int
    errors: int
    warnings: int
    risk: int


class UnreadSource(NamedTuple):
    """A file with tools in a language other than Python."""

    path: str
    language: str


class Report(NamedTuple):
    findings: tuple[Finding, ...]
    tools: tuple[RatedTool, ...]
    risk: int
    problems: tuple[Problem, ...] = ()
    files_read: int = 0
    unresolved: tuple[Label, ...] = ()
    """The places where tools, or their code, could not be followed, whether or not a finding is shown for them."""
    below_severity: int = 0
    suppressed: int = 0
    baselined: int = 0
    fixed: int = 0
    passed: bool = True
    """No problem, no finding at or above `fail-on`, and no risk above `max-risk`."""
    exceeded_risk: int | None = None
    """The `max-risk` that a project is above, if one is."""
    code_inputs: frozenset[str] = frozenset()
    """The Python files, and the files that their start-up code reads."""
    raises_now: bool = False
    """A fix has turned a returned failure into a raised one."""
    unread_sources: tuple[UnreadSource, ...] = ()
    """Whether or not `unread-source` reports them."""
    excluded_imports: tuple[str, ...] = ()
    """The files that the code imports, and that `exclude` kept from being read."""
    servers: tuple[ServerRow, ...] = ()
    usage: "Usage | None" = None
    """Set in a report about recorded calls."""
    checked: tuple[str, ...] = ()
    """The files and folders that were named."""

    def rated_servers(self) -> list[RatedServer]:
        """The riskiest first. Each of `tools` is in exactly one, and each has the risk of its riskiest tool."""
        members: dict[tuple[str, Span], list[RatedTool]] = {}
        for rated in self.tools:
            members.setdefault((rated.server, rated.server_span or rated.tool.span), []).append(rated)
        servers = (RatedServer(*key, max(rated.risk for rated in own), tuple(own)) for key, own in members.items())
        return sorted(servers, key=lambda server: (-server.risk, server.span, server.name))
