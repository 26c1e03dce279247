"""What a server decides once is one finding."""

import json

from click.testing import CliRunner

from schemalint.cli.group import schemalint as command

HEAD = """
import os, requests
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("shop")
"""
FAILING = '''
@mcp.tool()
def get_{name}(number: int, region: str = None) -> str:
    """Show one {name} of the shop."""
    try:
        return requests.get("https://shop.example/{name}", params={{"id": number, "in": region}}, timeout=5).text
    except Exception as error:
        return f"Error: {{error}}"
'''
DELETING = '''
@mcp.tool()
def delete_{name}(number: int) -> str:
    """Delete one {name} for good."""
    os.remove(f"/srv/{name}/{{number}}.json")
    return "Deleted."
'''


def server(template, *names):
    return HEAD + "".join(template.format(name=name) for name in names)


def check(*options):
    return CliRunner().invoke(command, ["check", *options], catch_exceptions=False)


def test_a_convention_is_one_finding_that_names_each_tool_and_place(lint):
    code = server(FAILING, "order", "invoice", "parcel")

    for rule in ("error-as-success", "invalid-schema"):
        [finding] = lint(code, rule)

        assert finding.tools == ("get_order", "get_invoice", "get_parcel")
        assert finding.message.endswith("(also in `get_invoice`, `get_parcel`)")
        assert sum(label.message == "also here" for label in finding.related) == 2


def test_unmarked_deletions_are_one_finding_that_keeps_its_evidence(lint):
    [finding] = lint(server(DELETING, "order", "invoice"), "unguarded-destructive")

    assert finding.tools == ("delete_order", "delete_invoice")
    assert any("os.remove" in label.message for label in finding.related)


def test_each_server_has_its_own(lint):
    files = {"a.py": server(FAILING, "order", "invoice"), "b.py": server(FAILING, "parcel", "depot")}

    assert [len(finding.tools) for finding in lint(files, "error-as-success")] == [2, 2]


def test_broken_schemas_stay_apart(lint):
    schema = {"type": "object", "properties": {"id": {"type": "text"}}}
    tools = [{"name": name, "description": "Show it.", "inputSchema": schema} for name in ("get_a", "get_b")]

    assert len(lint({"tools.json": json.dumps({"tools": tools})}, "invalid-schema")) == 2


def test_a_new_place_is_new_beside_a_baselined_habit(project):
    project(server(FAILING, "order", "invoice"))
    options = ("--select", "error-as-success", "--baseline", "known.json")
    check(*options, "--update-baseline")
    project(server(FAILING, "order", "invoice", "parcel"))

    [finding] = json.loads(check(*options, "--format", "json").stdout)["findings"]

    assert finding["tools"] == ["get_parcel"]


def test_a_suppression_takes_one_place_out(lint):
    code = server(FAILING, "order", "invoice", "parcel")
    code = code.replace("@mcp.tool()", "@mcp.tool()  # schemalint: ignore[error-as-success] read by a script", 1)

    [finding] = lint(code, "error-as-success")

    assert finding.tools == ("get_invoice", "get_parcel")


def test_the_fix_mends_every_place(project):
    folder = project(server(FAILING, "order", "invoice", "parcel"))

    [finding] = json.loads(check("--select", "error-as-success", "--format", "json").stdout)["findings"]
    result = check("--select", "error-as-success", "--fix", "--unsafe-fixes")

    assert json.dumps(finding["fix"]).count("ToolError(") == (folder / "server.py").read_text().count("ToolError(") == 3
    assert result.exit_code == 0


def test_a_fix_that_writes_a_list_is_folded_too(lint):
    schema = {"type": "object", "properties": {"region": {"type": "string", "default": None}}}
    tools = [{"name": name, "description": "Show it.", "inputSchema": schema} for name in ("get_a", "get_b")]

    [finding] = lint({"tools.json": json.dumps({"tools": tools})}, "invalid-schema")

    assert len(finding.fix.intents) == 2


def test_one_reason_for_lost_descriptions_is_one_finding(lint):
    template = '\n@mcp.tool()\ndef get_{name}():\n    f"""Show the {name} in {{os.name}}."""\n'

    [finding] = lint(server(template, "order", "invoice"), "missing-description")

    assert finding.tools == ("get_order", "get_invoice")


def test_many_calls_after_one_join_are_one_finding(lint):
    def errors(calls):
        body = "".join(f"    open(folder + '/{number}.txt', 'w').write('')\n" for number in range(calls))
        return lint(HEAD + '@mcp.tool()\ndef start(name: str):\n    folder = "/srv/" + name\n' + body, "path-traversal")

    assert len(errors(2)) == 1
    [finding] = errors(6)
    assert sum(label.message == "also here" for label in finding.related) == 5


def test_one_way_of_swallowing_exceptions_is_one_finding(lint):
    template = FAILING.replace('f"Error: {{error}}"', "[]")

    [finding] = lint(server(template, "order", "invoice"), "uninformative-error")

    assert finding.tools == ("get_order", "get_invoice")
