import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from schemalint.cli.commands.check import command

ASYNC = "async def act(name: str)"
API = "API = os.environ['API']\n"


@pytest.fixture
def fixed(project):
    def run(rule, code, *flags):
        project(code)
        arguments = ["--select", rule, "--min-severity", "note", "--fix", *(flags or ["--unsafe-fixes"])]
        result = CliRunner().invoke(command, arguments)
        assert result.exit_code in (0, 1), result.output
        return Path("server.py").read_text()

    return run


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("stdout-on-stdio", "print(name, end='')", "print(name, end='', file=sys.stderr)"),
        ("stdout-on-stdio", "print()", "print(file=sys.stderr)"),
        ("inherited-stdin", "subprocess.run(['ls'])", "subprocess.run(['ls'], stdin=subprocess.DEVNULL)"),
        ("blocking-call", "time.sleep(2)", "await asyncio.sleep(2)"),
        ("url-path-injection", "httpx.put(f'{API}/a/{name}')", "httpx.put(f'{API}/a/{quote(name, safe=\"\")}')"),
        ("url-path-injection", "httpx.put(API + '/a/' + name)", "httpx.put(API + '/a/' + quote(name, safe=''))"),
    ],
)
def test_the_change(fixed, source, rule, before, after):
    assert after in fixed(rule, source(before, ASYNC, API))


def test_default_is_safe(fixed, source):
    code = source("import uuid\nreturn json.dumps([uuid.uuid4()])")

    assert "json.dumps([uuid.uuid4()], default=str)" in fixed("unserializable-result", code, "--no-cache")


@pytest.mark.parametrize(
    ("rule", "body", "head", "helpers"),
    [
        ("stdout-on-stdio", "print(letter for letter in name)", ASYNC, ""),
        ("stdout-on-stdio", "print(name)", "def act(name: str, sys: str, stderr: str)", ""),
        ("inherited-stdin", "os.system('ssh box')", ASYNC, ""),
        ("inherited-stdin", "subprocess.run(['ssh', 'box'], input=None)", ASYNC, ""),
        ("blocking-call", "pause()", ASYNC, "def pause():\n    time.sleep(2)"),
        ("blocking-call", "with lock:\n    time.sleep(2)", ASYNC, "import threading\nlock = threading.Lock()"),
        ("unserializable-result", "json.dumps({'tags': set(name)})", ASYNC, ""),
        ("url-path-injection", "httpx.put(f'{API}/repos/{repo}')", "def act(repo: str)", API),
        ("url-path-injection", "name = name.replace('/', '%2F')\nhttpx.put(f'{API}/a/{name}')", ASYNC, API),
        ("url-path-injection", "put(name)", ASYNC, API + "def put(endpoint):\n    httpx.put(f'{API}/{endpoint}')"),
        ("url-path-injection", "put(name)\nput('a/b')", ASYNC, API + "def put(it):\n    httpx.put(f'{API}/{it}')"),
    ],
)
def test_withheld(fixed, lint, source, rule, body, head, helpers):
    code = source(body, head, helpers)

    assert fixed(rule, code) == code
    assert len(lint({}, rule)) == 1


def test_a_print_above_the_imports_gets_no_name_that_is_not_there_yet(fixed):
    code = (
        "print('up')\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool()\ndef a(): ...\nmcp.run()\n"
    )

    assert fixed("stdout-on-stdio", code) == code


def test_a_value_that_may_be_no_string_is_converted(fixed, source):
    code = source("httpx.put(f'{API}/a/{name}')", "def act(name: str | int)", API)

    assert 'quote(str(name), safe="")' in fixed("url-path-injection", code)


@pytest.mark.parametrize("other", ["[name for name in 'ab']", "with open('a') as name: pass"])
def test_a_name_that_is_bound_elsewhere_too(fixed, source, other):
    code = source(f"httpx.put(f'{{API}}/a/{{name}}')\n{other}", helpers=API)

    assert "quote(" in fixed("url-path-injection", code)


def test_a_failure_to_work_out_the_fixes_keeps_the_findings(project, source, monkeypatch):
    project(source("print(name)"))
    monkeypatch.setattr("schemalint.fixes.planning.Planner.plan", lambda *_: 1 / 0)

    result = CliRunner().invoke(command, ["--select", "stdout-on-stdio", "--format", "json"])

    report = json.loads(result.stdout)
    assert (result.exit_code, [finding["rule"] for finding in report["findings"]]) == (2, ["stdout-on-stdio"])
    assert "while working out the fixes (ZeroDivisionError" in report["problems"][0]["message"]


def test_every_tool_behind_a_shared_request_is_mended_at_once(fixed, source):
    tool = "@mcp.tool()\ndef drop_{0}(name: str):\n    send(f'/{0}/{{name}}')\n"
    helpers = API + "def send(route):\n    httpx.delete(API + route)\n" + "".join(map(tool.format, range(30)))

    result = fixed("url-path-injection", source(helpers=helpers))

    assert result.count('{quote(name, safe="")}') == 30
    assert "from urllib.parse import quote\n" in result


def test_one_refusal_does_not_hold_back_the_rest_of_a_habit(fixed, source):
    result = fixed("stdout-on-stdio", source("print(it for it in name)\n" + "print(name)\n" * 4))

    assert result.count("file=sys.stderr") == 4
