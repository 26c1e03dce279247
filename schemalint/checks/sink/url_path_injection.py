"""An argument that stands unencoded in the path of a request."""

from collections.abc import Iterator

from schemalint.catalog.words import split_words, words
from schemalint.checks.context import Context
from schemalint.checks.faults import faults_of, fix_for, severity
from schemalint.checks.text import listing
from schemalint.checks.verbs import tool_verb
from schemalint.model.finding import Finding
from schemalint.model.parameter import parameters
from schemalint.model.runtime import RuntimeFault
from schemalint.model.tool import Server, Tool

_SCALARS = frozenset(("integer", "number", "boolean", "null"))
# One text for both, since a shared helper's finding speaks for all of its tools.
_HELP = (
    'encode each value with `urllib.parse.quote(value, safe="")`; '
    "for one that may hold slashes, use `quote(value)` and refuse `..` among its parts"
)


def check_tool(tool: Tool, context: Context) -> Iterator[Finding]:
    sent: set[str] = set()
    for fault in faults_of(tool, "url-path"):
        path = fault.url_path
        request = f"a {fault.detail} request" if fault.detail else "a request"
        *others, last = (f"`{it}`" for it in path.characters)
        characters = f"{', '.join(others)} or {last}" if others else last
        proviso = f", unless `{path.check.message}` refuses it" if path.check else ""
        checks = (path.check._replace(message="a value is refused here"),) if path.check else ()
        is_harmful = fault.certain and _does_harm(fault, tool)
        if is_harmful and (generic := context.derive(_generic_writer)):
            is_harmful, proviso = False, f", though `{generic.name}` changes any kind of record by design"
        confined = _confined_by_newer_versions(tool)
        free = [name for name in fault.parameters if name not in confined]
        if not free:
            is_harmful, proviso = False, f", but only before {tool.profile.validates_from}, which enforces the schema"
        yield Finding(
            f"a {characters} in {listing(free or fault.parameters)} sends {request} of {tool.kind} `{tool.name}` "
            f"to another record or route{proviso}",
            path.built_at or fault.span,
            help=_HELP,
            severity=severity(is_harmful),
            parameters=fault.parameters,
            trace=fault.trace,
            related=checks,
            fix=fix_for(fault, "Percent-encode the values"),
            variant=f"{fault.what} {fault.detail}",
            # A deletion that no earlier request has to get past shows best what is at stake.
            is_rare=fault.detail != "DELETE" or not sent.isdisjoint(fault.parameters),
            decision="values are not encoded",
            group="Arguments stand unencoded in the paths of requests",
        )
        sent.update(fault.parameters)


def _confined_by_newer_versions(tool: Tool) -> set[str]:
    offered = parameters(tool, nested=True) if tool.profile.validates_from else ()
    return {it.name for it in offered if "enum" in it.schema or (it.types and it.types <= _SCALARS)}


def _generic_writer(server: Server) -> Tool | None:
    return next(filter(_writes_any_record, server.tools), None)


def _writes_any_record(tool: Tool) -> bool:
    """The model names the table as well as the record, so another route gives it little more."""
    changes = (fault for fault in faults_of(tool, "url-path") if fault.detail in ("PUT", "PATCH", "DELETE"))
    names = (name.rpartition("/")[2] for fault in changes if len(fault.parameters) > 1 for name in fault.parameters)
    return any("_".join(split_words(name)) in words("code.record_kinds") for name in names)


def _does_harm(fault: RuntimeFault, tool: Tool) -> bool:
    # A route's own path has carried the value, so it is one segment, of the kind that the route is for.
    if tool.route_parameters and "../" not in fault.url_path.characters:
        return False
    return _changes_data(fault.detail, tool)


def _changes_data(method: str, tool: Tool) -> bool:
    if method != "POST":
        return method in ("PUT", "PATCH", "DELETE")
    # Searches are posted too.
    verb = tool_verb(tool)
    return tool.annotations.get("readOnlyHint") is not True and verb is not None and verb.kind != "read"
