"""From a faulty server through the command line to the fixed server, running on the real SDK."""

import asyncio
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from fixing import dedented, run, with_edits
from mcp import Client

import schemalint
from schemalint.cli.group import schemalint as command

HEAD = '''\
"""A shop."""

import sqlite3
import subprocess

import yaml
from mcp.server.mcpserver import MCPServer

mcp = MCPServer("shop")
'''
TOOLS = {
    "free-string-enum": '''
        @mcp.tool()
        def list_orders(state: str = "open") -> str:
            """List the orders in one state, newest first."""
            if state not in ("open", "closed"):
                raise ValueError("Unknown state; use open or closed.")
            return state
        ''',
    "invalid-schema": '''
        @mcp.tool()
        def count_refunds(year: int = None) -> str:
            """Count the refunds of one year, or of all time."""
            return str(year)
        ''',
    "untyped-parameter": '''
        @mcp.tool()
        def list_carts(max_carts=5) -> str:
            """List the open shopping carts, at most max_carts."""
            return str(max_carts)
        ''',
    "missing-parameter-description": '''
        @mcp.tool(description="Estimate what it costs to send a parcel.")
        def estimate_postage(zone: int, dim: float) -> str:
            """Estimate postage.

            Args:
                zone: The carrier's zone, from 1 to 8.
                dim: The longest side in centimetres.
            """
            return str(zone * dim)
        ''',
    "sql-injection": '''
        @mcp.tool()
        def count_customers(surname: str) -> str:
            """Count the customers whose surname starts with this text."""
            db = sqlite3.connect(":memory:")
            query = f"SELECT count(*) FROM (SELECT 'O''Brien' AS name) WHERE name LIKE '{surname}%'"
            count = db.execute(query).fetchone()[0]
            db.close()
            return str(count)
        ''',
    "shell-injection": '''
        @mcp.tool()
        def format_greeting(greeting: str) -> str:
            """Format a greeting for the top of an invoice."""
            return subprocess.check_output(f"echo Dear {greeting}", shell=True, text=True)
        ''',
    "unsafe-deserialization": '''
        @mcp.tool()
        def check_price_list(yaml_text: str) -> str:
            """Count the entries of a price list written in YAML."""
            return str(len(yaml.load(yaml_text, Loader=yaml.Loader)))
        ''',
    "code-injection": '''
        @mcp.tool()
        def sum_prices(prices: str) -> str:
            """Add up prices, given as a Python list literal such as [1, 2]."""
            return str(sum(eval(prices)))
        ''',
    "error-as-success": '''
        @mcp.tool()
        def get_share(people: int) -> str:
            """Work out the share of the bill for each of these people."""
            try:
                if people < 0:
                    return "Error: people is negative; pass 1 or more."
                return str(60 // people)
            except Exception as e:
                return f"Error: cannot share the bill ({e}); pass 1 or more."
        ''',
    "hidden-instruction": '''
        @mcp.tool()
        def get_hours() -> str:
            """Give the opening\u200b\u2063 hours of the shop."""
            return "9 to 5"
        ''',
}


def server(*rules):
    return "\n\n".join([HEAD, *(dedented(TOOLS[rule]) for rule in rules)])


def check(*options):
    return CliRunner().invoke(command, ["check", "--min-severity", "note", *options], catch_exceptions=False)


def findings(*options):
    return json.loads(check("--format", "json", *options).stdout)["findings"]


def talk(source, action):
    async def session():
        async with Client(run(source, __name__="server")["mcp"]) as client:
            return await action(client)

    return asyncio.run(session())


def schemas(source):
    return {tool.name: tool.input_schema["properties"] for tool in talk(source, lambda c: c.list_tools()).tools}


def call(source, tool, **arguments):
    result = talk(source, lambda client: client.call_tool(tool, arguments))
    return result.is_error, result.content[0].text


@pytest.fixture
def fixed(project):
    project(server(*TOOLS))
    check("--fix", "--unsafe-fixes")
    return Path("server.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("rule", TOOLS)
def test_the_edits_of_the_report_are_the_fix_and_clear_the_finding(project, rule):
    project(server(rule))
    [finding] = findings("--select", rule)
    edits = [
        ((e["path"], e["line"], e["column"], e["end_line"], e["end_column"]), e["text"])
        for e in finding["fix"]["edits"]
    ]

    assert findings("--select", rule, "--fix", "--unsafe-fixes") == []
    assert Path("server.py").read_text(encoding="utf-8") == with_edits(server(rule), edits)


def test_the_sdk_lists_the_new_schemas(fixed):
    listed = schemas(fixed)

    assert listed["list_orders"]["state"]["enum"] == ["open", "closed"]
    assert {"type": "null"} in listed["count_refunds"]["year"]["anyOf"]
    assert listed["list_carts"]["max_carts"]["type"] == "integer"
    assert listed["estimate_postage"]["zone"]["description"] == "The carrier's zone, from 1 to 8."


@pytest.mark.skipif(sys.platform == "win32", reason="runs a POSIX command")
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("list_orders", {"state": "closed"}),
        ("estimate_postage", {"zone": 2, "dim": 1.5}),
        ("count_customers", {"surname": "O"}),
        ("format_greeting", {"greeting": "Ada"}),
        ("check_price_list", {"yaml_text": "[1, 2]"}),
        ("sum_prices", {"prices": "[1, 2]"}),
        ("get_share", {"people": 4}),
    ],
)
def test_a_good_call_does_the_same(fixed, tool, arguments):
    is_error, text = call(server(*TOOLS), tool, **arguments)

    assert not is_error
    assert call(fixed, tool, **arguments) == (False, text)


def test_a_value_with_an_apostrophe_now_works(fixed):
    assert call(server(*TOOLS), "count_customers", surname="O'B")[0]
    assert call(fixed, "count_customers", surname="O'B") == (False, "1")


@pytest.mark.parametrize("people", [-1, 0])
def test_a_failure_is_flagged_and_keeps_its_words(fixed, people):
    was_error, words = call(server(*TOOLS), "get_share", people=people)
    is_error, text = call(fixed, "get_share", people=people)

    assert (was_error, is_error) == (False, True)
    assert text.endswith(words)
    assert text.count("Error:") == 1


def test_unsafe_fixes_wait_to_be_asked_for(project):
    project(server(*TOOLS))
    left = {finding["rule"]: finding["fix"]["safety"] for finding in findings("--fix") if finding["fix"]}

    assert set(TOOLS) - set(left) == {"invalid-schema", "missing-parameter-description", "hidden-instruction"}
    assert set(left.values()) == {"unsafe"}


def test_the_patch_is_the_fix(project, fixed):
    project(server(*TOOLS))
    result = check("--diff", "--unsafe-fixes")
    assert (result.exit_code, Path("server.py").read_text(encoding="utf-8")) == (1, server(*TOOLS))

    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    assert Path("server.py").read_text(encoding="utf-8") == fixed


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(lambda text: text.replace("    ", "\t").encode(), id="tabs"),
        pytest.param(lambda text: f"# coding: latin-1\n# é\n{text}".encode("latin-1"), id="coding line"),
        pytest.param(lambda text: f"{text}\ntype Price = int\n".encode(), id="newer syntax"),
    ],
)
def test_a_file_keeps_the_way_it_was_saved(project, saved):
    source = server(*(rule for rule in TOOLS if rule != "hidden-instruction"))
    project({"plain/server.py": source, "saved/server.py": saved(source)})
    check("--fix", "--unsafe-fixes")
    plain = Path("plain/server.py").read_text(encoding="utf-8")

    assert plain != source
    assert Path("saved/server.py").read_bytes() == saved(plain)


def test_a_fix_that_cannot_be_made_is_not_offered(project):
    project(server("sql-injection").replace("name LIKE '{surname}%'", "name = 'a' ORDER BY {surname}"))
    report = check("--select", "sql-injection").stdout

    assert "sql-injection" in report
    assert "--fix" not in report


def test_counting_fixes_does_not_load_libcst(project):
    project(server(*TOOLS))
    command = [sys.executable, "-X", "importtime", "-m", "schemalint", "check"]
    result = subprocess.run(command, capture_output=True, text=True)

    assert "--unsafe-fixes" in result.stdout + result.stderr
    assert "libcst" not in result.stderr


def tangled_tool(rng, number):
    """A tool whose faults share a signature, a statement or a `try`, so that their fixes overlap."""
    parameters = rng.sample(["state: str = None", "rows=5", "zone: int = None", "dim: float = 1.0"], rng.randint(1, 4))
    names = [parameter.split(":")[0].split("=")[0] for parameter in parameters]
    statements = [
        "sqlite3.connect('a').execute(f\"SELECT 1 FROM t WHERE a = '{word}' LIMIT 5\")",
        'subprocess.run(f"echo a {word} | cat", shell=True)',
        'if not word: return f"Error: word is empty; pass {yaml.load(word, yaml.Loader)}."',
        *['if state not in ("a", "b", None): return "Error: unknown state; use a or b."'] * ("state" in names),
    ]
    return "\n".join(
        [
            '@mcp.tool(description="Estimate what it costs to send a parcel.")',
            f"def estimate_{number}(word: str, {rng.choice([', ', ',' + chr(10) + '    ']).join(parameters)}) -> str:",
            '    """Estimate.\n\n    Args:',
            *(
                f"        {name}: What the carrier calls {name}."
                for name in rng.sample(names, rng.randint(1, len(names)))
            ),
            '    """\n    try:',
            *(f"        {statement}" for statement in rng.sample(statements, rng.randint(1, len(statements)))),
            '        return "done"\n    except Exception as e:\n        return f"Error: {e}; try again."\n',
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_fixes_converge(project, seed):
    rng = random.Random(seed)
    source = "\n\n".join([HEAD, *(tangled_tool(rng, number) for number in range(3))])
    project(source)
    before = {(finding["rule"], tool) for finding in findings() for tool in finding["tools"]}

    after = findings("--fix", "--unsafe-fixes")
    fixed = Path("server.py").read_text(encoding="utf-8")

    assert fixed != source
    assert [finding["rule"] for finding in after if finding["fix"]] == []
    # An enum that only one tool's code bears out rightly leaves a note on its namesake in the next.
    after = [finding for finding in after if finding["rule"] != "inconsistent-parameters"]
    assert {(finding["rule"], tool) for finding in after for tool in finding["tools"]} < before
    assert check("--diff", "--unsafe-fixes").stdout == ""
    assert list(schemas(fixed)) == [tool.name for tool in schemalint.load_tools(".")] == list(schemas(source))


@pytest.mark.parametrize("mode", ["--fix", "--diff"])
@pytest.mark.parametrize("rule", ["error-as-success", "sql-injection"])
def test_says_that_tests_need_updating_once_errors_are_raised(project, mode, rule):
    project(server(rule))

    assert ("Update the tests" in check(mode, "--unsafe-fixes").stderr) == (rule == "error-as-success")
