"""What the code already answers lowers a finding, and the near misses stay as they are."""

import textwrap

import pytest

HEADER = """
import os, sqlite3, subprocess
import requests
from fastmcp import Context, FastMCP
from fastmcp.tools.tool import ToolResult

mcp = FastMCP("atlas")
db = sqlite3.connect("atlas.db")
"""


def server(signature, body, helpers=""):
    return f"{HEADER}\n{helpers}\n@mcp.tool\nasync def {signature}:\n{textwrap.indent(body, '    ')}\n"


def levels(findings):
    return [finding.severity for finding in findings]


@pytest.mark.parametrize(
    ("message", "level"),
    [
        ("Failed to get route: {reply.status_code}", "note"),
        ("Error {reply.status_code}", "note"),
        ("Failed to get route", "note"),
    ],
)
def test_a_status_or_what_failed_tells_something(lint, message, level):
    body = f"reply = requests.get(URL, params=[to])\nif not reply.ok:\n    return f'{message}'\nreturn reply.text"
    assert levels(lint(server("get_route(to: str)", body), select="uninformative-error")) == [level]


@pytest.mark.parametrize(
    ("name", "message", "level"),
    [
        ("run_tests", "Error: exit code {done.returncode}", "note"),
        ("run_tests", "Error: {done}", "warning"),
        ("publish_site", "Exit code {done.returncode}", "warning"),
    ],
)
def test_an_exit_code_is_the_answer_of_a_runner(lint, name, message, level):
    body = f"try:\n    subprocess.run(['make'], check=True)\nexcept Exception as done:\n    return f'{message}'"
    assert levels(lint(server(f"{name}()", body), select="error-as-success")) == [level]


@pytest.mark.parametrize("beside", [", structured_content=outcome", ""])
def test_text_beside_a_structured_failure(lint, beside):
    helper = (
        "def describe(found):\n    if not found.get('success'):\n        return 'Error: no map'\n    return 'A map'"
    )
    body = f"outcome = vendor.load()\nreturn ToolResult(content=describe(outcome){beside})"
    [finding] = lint(server("get_map()", body, helper), select="error-as-success")

    assert finding.help.startswith("if no client reads") == bool(beside)


@pytest.mark.parametrize(
    ("description", "message", "level"),
    [
        ("The unit is km or mile.", "No unit {unit}. Use km or mile.", "note"),
        ("The unit is km or mile.", "No unit {unit}. Use one of: {vendor.units()}", "note"),
        ("The unit is km or mile.", "Invalid unit: {unit}", "note"),
        ("Measure the route.", "No unit {unit}. Use km or mile.", "warning"),
    ],
)
def test_values_that_are_described_and_enforced(lint, description, message, level):
    body = (
        f"'{description}'\nif unit not in ('km', 'mile'):\n    raise ValueError(f'{message}')\nreturn vendor.go(unit)"
    )
    assert levels(lint(server("measure_route(unit: str)", body), select="free-string-enum")) == [level]


def test_undo_needs_no_object(lint):
    assert levels(lint(server("undo()", "'Take back the last edit.'"), select="vague-name")) == ["note"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("subprocess.run(['git', 'rm', path])", []),
        ("subprocess.run(['git', 'rm', '-rf', path])", ["warning"]),
        ("subprocess.run(['rm', path])", ["warning"]),
        ("subprocess.run(['git', 'rm', path])\nos.remove(path)", ["warning"]),
    ],
)
def test_git_can_restore_what_it_removes(lint, body, expected):
    assert levels(lint(server("delete_all_files(path: str)", body), select="unguarded-destructive")) == expected


ASKS = "if (await ctx.elicit(name)).action != 'accept':\n    return 'Declined'\n"


@pytest.mark.parametrize(
    ("body", "rule", "level"),
    [
        (ASKS + "open(f'/maps/{name}', 'w')", "path-traversal", "warning"),
        ("open(f'/maps/{name}', 'w')", "path-traversal", "error"),
        (ASKS + "os.system(f'touch {name}')", "shell-injection", "error"),
    ],
)
def test_approval_lowers_only_a_path(lint, body, rule, level):
    assert levels(lint(server("save_map(name: str, ctx: Context)", body), select=rule)) == [level]


def test_a_shared_sink_gives_each_tool_its_argument_and_remedy(lint):
    helpers = """
def ask(sql):
    return db.execute(sql).fetchall()

@mcp.tool
def find_town(town: str):
    return ask(f"SELECT * FROM towns WHERE name = '{town}'")
"""
    source = server("read_table(table: str)", "return ask(f'SELECT * FROM {table}')", helpers)
    [finding] = lint(source, select="sql-injection")

    assert finding.message.endswith("`town` in tool `find_town` (also in `read_table` through `table`)")
    assert "; in `read_table`, a table or column name cannot be bound" in finding.help


@pytest.mark.parametrize(("second", "level"), [("else", "note"), ("if check", "warning")])
def test_a_parser_for_either_provider(lint, second, level):
    source = f"""
    import json, anthropic, openai

    def extract(model, messages, check):
        if "claude" in model:
            text = anthropic.Anthropic().messages.create(model=model, messages=messages).content[0].text
        {second}:
            text = openai.OpenAI().responses.create(model=model, input=messages).output_text
        return json.loads(text)
    """
    assert levels(lint(source, select="schemaless-output")) == [level]


@pytest.mark.parametrize(("name", "count"), [("created_by", 1), ("group_by", 0), ("sorted_by", 0)])
def test_only_a_person_follows_by(lint, name, count):
    body = f"route = vendor.load(to)\nif route.owner != {name}:\n    raise ValueError('Not yours')\nroute.delete()"
    assert len(lint(server(f"drop_route(to: str, {name}: str)", body), select="model-supplied-authority")) == count


@pytest.mark.parametrize(("kind", "count"), [("bool", 1), ("str", 0)])
def test_an_administrators_name_is_no_privilege(lint, kind, count):
    source = server(f"list_outages(admin: {kind})", "return vendor.outages(admin)")
    assert len(lint(source, select="model-supplied-authority")) == count


def test_a_commands_output_is_no_chosen_file(lint):
    helper = "def version(client):\n    return client.exec_command('uname')[1].read()"
    body = "open(path).close()\nreturn version(vendor.connect())"
    assert "warning" not in levels(lint(server("probe_host(path: str)", body, helper), select="unbounded-result"))


def test_a_kernel_returns_no_rows(lint):
    helper = "from jupyter_client import BlockingKernelClient\nkernel = BlockingKernelClient()"
    assert lint(server("run_cell(code: str)", "return kernel.execute(code)", helper), select="unbounded-result") == []


@pytest.mark.parametrize(("advice", "count"), [("Call create_pool() first", 0), ("Call create_pool first", 1)])
def test_a_clients_error_may_speak_to_programmers(lint, advice, count):
    files = {
        "server.py": server("count_routes()", "return client.count()", "import client"),
        "client.py": f"import vendor\ndef count():\n    if not vendor.pool:\n        raise RuntimeError('{advice}')",
    }
    assert len(lint(files, select="stale-reference")) == count


def test_true_or_false_in_a_string_should_be_a_boolean(lint):
    body = "'''Close a route.\n\nArgs:\n    done: One of \"true\" or \"false\".\n'''\nreturn done in ('true', 'yes')"
    [finding] = lint(server("close_route(done: str)", body), select="free-string-enum")

    assert "lists `true` or `false`" in finding.message
    assert "`bool`" in finding.help
    assert finding.fix is None


def test_a_home_made_schema_is_judged_at_the_functions_parameter(lint):
    source = """
import inspect, openai

def definition(function):
    properties = {}
    for name, parameter in inspect.signature(function).parameters.items():
        properties[name] = {"type": kind_of(parameter)}
    schema = {"type": "object", "properties": properties}
    described = {"name": function.__name__, "description": "Find a route.", "parameters": schema}
    return {"type": "function", "function": described}

def kind_of(parameter):
    return "string"

def find_route(data):
    return data

openai.OpenAI().chat.completions.create(tools=[definition(find_route)])
"""
    [finding] = lint(source, select="vague-parameter-name")

    assert source.splitlines()[finding.span.line - 1] == "def find_route(data):"


@pytest.mark.parametrize(
    ("signature", "body", "level"),
    [
        ("send_route(to: str, text: str)", "smtplib.SMTP('mail').sendmail('atlas', to, text)", "warning"),
        ("send_newsletter(text: str)", "smtplib.SMTP('mail').sendmail('atlas', vendor.readers(), text)", "note"),
        ("send_reply(text: str)", "smtplib.SMTP('mail').sendmail('atlas', OWNER, text)", "note"),
        ("retire_route(route: int)", "db.execute('DELETE FROM routes WHERE id = ?', (route,))", "warning"),
        ("plan_route(to: str)", "db.execute('DELETE FROM routes WHERE day < now()')", "note"),
        ("delete_routes()", "db.execute('DELETE FROM routes')", "warning"),
    ],
)
def test_only_an_act_that_the_model_chooses_needs_a_guard(lint, signature, body, level):
    assert levels(lint(server(signature, body, "import smtplib"), select="unguarded-destructive")) == [level]


def test_a_bare_text_in_annotated_is_named_as_the_cause(lint):
    source = """
from typing import Annotated
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("atlas")

@mcp.tool()
def draw_map(options: Annotated[str, "Flags for the renderer, as on its command line"]):
    "Draw the map of a region."
"""
    [finding] = lint(source, select="missing-parameter-description,vague-parameter-name")

    assert (finding.rule, finding.severity) == ("missing-parameter-description", "warning")
    assert "never reaches the model" in finding.help
    assert [text for _, text in finding.fix.intents[0].texts] == ["Flags for the renderer, as on its command line"]


@pytest.mark.parametrize(("name", "count"), [("caller_id", 1), ("caller_name", 0)])
def test_the_name_of_a_person_on_the_telephone_is_data(lint, name, count):
    source = server(f"book_tour({name}: str)", f"'Book a tour.\\n\\nArgs:\\n    {name}: Of the caller.'")
    assert len(lint(source, select="model-supplied-authority")) == count


@pytest.mark.parametrize(
    ("test", "count"),
    [("note.created_by != ctx.user", 1), ("ctx.user not in notes_by_id", 0), ("note.user_id == peer['id']", 0)],
)
def test_matching_records_is_no_ownership_check(lint, test, count):
    body = f"note = vendor.load(note_id)\npeer = vendor.make_request()\nif {test}:\n    raise ValueError('No')"
    sibling = "@mcp.tool\ndef read_note(note_id: int):\n    return vendor.load(note_id)"
    source = server("edit_note(note_id: int, ctx: Context)", body, f"notes_by_id = vendor.index()\n{sibling}")
    assert len(lint(source, select="unchecked-ownership")) == count


@pytest.mark.parametrize(("name", "level"), [("plan_route", "note"), ("delete_route", "warning")])
def test_a_stores_own_rollback_belies_no_hint(lint, name, level):
    source = server(f"{name}(route: int)", "store.undo(route)", "import store")
    files = {
        "server.py": source.replace("@mcp.tool", "@mcp.tool(annotations={'destructiveHint': False})"),
        "store.py": "import vendor\ndef undo(key):\n    vendor.db.execute('DELETE FROM routes WHERE id = ?', (key,))",
    }
    assert levels(lint(files, select="misleading-annotation")) == [level]


def test_a_converters_flags_are_no_values_of_a_choice(lint):
    helper = "def convert(value):\n    return True if value.lower() in ('true', 'yes', '1') else value"
    body = '\'List routes.\\n\\nArgs:\\n    order: Either "asc" or "desc".\'\nreturn vendor.go(convert(order))'
    [finding] = lint(server("list_routes(order: str)", body, helper), select="free-string-enum")

    assert 'Literal["asc", "desc"]' in finding.help


@pytest.mark.parametrize("path", ["os.path.join('/srv/maps', name)", "name"])
@pytest.mark.parametrize("test", ["not path.startswith('/srv/maps')", "not name"])
def test_a_prefix_test_is_named_as_the_cause(lint, path, test):
    body = f"path = os.path.realpath({path})\nif {test}:\n    raise ValueError(name)\nreturn open(path).read()"
    [finding] = lint(server("read_map(name: str)", body), select="path-traversal")

    assert ("startswith" in finding.help) == ("startswith" in test)


@pytest.mark.parametrize(("answer", "level"), [("return {'error': 1}", "warning"), ("if not text: return {}", "note")])
def test_a_clients_answer_to_a_special_case_may_never_come(lint, answer, level):
    helper = f"def fetch():\n    try:\n        return vendor.get()\n    except ValueError as text:\n        {answer}"
    source = server("list_routes() -> list[str]", "return fetch()", f"{helper}\n        raise")
    assert levels(lint(source, select="output-mismatch")) == [level]
