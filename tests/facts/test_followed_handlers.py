"""What it takes to say that a handler ignores an argument, or was not checked."""

import textwrap

import pytest

DISPATCHER = """
import importlib, logging
from mcp.server import Server
from mcp.types import Tool

server = Server("port")
SCHEMA = {"type": "object", "properties": {"boat": {"type": "string"}, "berth": {"type": "string"}}}
HANDLERS = {"moor": "harbour.work:moor"}

@server.list_tools()
async def listed():
    return [Tool(name="moor", description="Moor a boat.", inputSchema=SCHEMA)]

@server.call_tool()
async def call(name, arguments):
"""
DECORATED = """
import importlib, os
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("port")
"""


def dispatching(body):
    return DISPATCHER + textwrap.indent(body, "    ")


def ignored(findings):
    return [(each.parameters, each.severity) for each in findings if each.variant == "ignored"]


@pytest.mark.parametrize(
    "use",
    [
        'arguments["berth"] = arguments.get("berth", "").lower()',
        'if "day" in arguments:\n    arguments["day"] = arguments["day"].lower()\ntie(arguments.get("berth"))',
        'tie(f"Moor with {arguments}")',
        'tie("Moor with %s" % arguments)',
        "tie(str(arguments))",
        "server.latest = arguments",
        "given = arguments or {}\ntie(sorted(given.items()))",
        "tie(arguments.copy())",
    ],
)
def test_an_argument_that_may_be_read(lint, use):
    assert ignored(lint(dispatching(f'{use}\nreturn tie(arguments.get("boat"))'), "handler-mismatch")) == []


def test_logging_the_arguments_reads_none(lint):
    source = dispatching('logging.info(f"{name}: {arguments}")\nreturn tie(arguments.get("boat"))')

    assert ignored(lint(source, "handler-mismatch")) == [(("berth",), "warning")]


@pytest.mark.parametrize(
    ("text", "answer", "count"),
    [
        ("Moor a boat.", '"Berths are not supported in this version."', 0),
        ("Moor a boat.\\n\\n  berth     A number. Inert.", '"Moored."', 0),
        ("Moor a boat.", '"Moored."', 1),
    ],
)
def test_a_parameter_that_is_said_to_do_nothing(lint, text, answer, count):
    source = f'{DECORATED}@mcp.tool()\ndef moor(berth: int):\n    "{text}"\n    os.system("tie")\n    return {answer}'

    assert len(ignored(lint(source, "handler-mismatch"))) == count


@pytest.mark.parametrize("indent", ["", "    "])
def test_the_caller_of_a_forced_tool_is_not_its_handler(lint, indent):
    schema = '{"type": "object", "properties": {"grade": {"type": "integer"}}}'
    definition = f'{indent}RATE = {{"name": "rate", "description": "Rate a boat.", "input_schema": {schema}}}\n'
    head = "def rate(report):\n"
    request = """\
    reply = client.create(messages=report["text"], tools=[RATE], tool_choice={"type": "tool", "name": "rate"})
    for block in reply.content:
        if block.name == "rate":
            return int(block.input["grade"])
    """
    source = (head + definition if indent else definition + head) + request

    findings = lint(source, "handler-mismatch,unresolved-tool")

    assert findings == []


@pytest.mark.parametrize(
    "load",
    [
        'module, function = HANDLERS[name].split(":")\nhandler = getattr(importlib.import_module(module), function)',
        'module, _, function = HANDLERS[name].partition(":")\n'
        "handler = getattr(__import__(module, fromlist=[function]), function)",
    ],
)
def test_a_handler_that_a_table_names_by_its_module(lint, load):
    files = {
        "server.py": dispatching(f"{load}\nreturn handler(arguments)"),
        "harbour/__init__.py": "",
        "harbour/work.py": 'import os\ndef moor(arguments):\n    os.system("tie " + arguments["boat"])',
    }

    assert [each.rule for each in lint(files, "shell-injection,unresolved-tool")] == ["shell-injection"]


@pytest.mark.parametrize(
    ("body", "severities"),
    [
        ('return importlib.import_module("rich.panel").Panel(boat)', []),
        ("return client.fetch_boat(boat=boat)", []),
        ("import sdk\n    return Proxy(sdk.Client() if is_new() else connect()).run(boat=boat)", []),
        ('importlib.import_module(os.environ["HOOK"]).tell(boat)\n    os.system("tie")\n    return "ok"', ["note"]),
        ('os.system("tie")\n    return importlib.import_module(os.environ["HOOK"]).moor(boat)', ["warning"]),
        ('importlib.import_module(os.environ["HOOK"]).moor(boat)\n    return "ok"', ["warning"]),
    ],
)
def test_a_call_that_is_chosen_at_run_time(lint, body, severities):
    proxy = """
class Proxy:
    def __init__(self, inner):
        self._inner = inner
    def __getattr__(self, name):
        method = getattr(self._inner, name)
        def call(*args, **kwargs):
            return method(*args, **kwargs)
        return call
client = Proxy(connect())
"""
    source = f"{DECORATED}{proxy}@mcp.tool()\ndef moor(boat: str):\n    {body}"

    assert [each.severity for each in lint(source, "unresolved-tool")] == severities


def test_a_spread_gives_no_parameter_that_the_schema_lacks(lint):
    helper = "\nimport os\ndef work(boat, berth, job=None):\n    os.system(f'tie {job} {boat}')"
    source = dispatching("given = load() if is_stored() else arguments\nreturn work(**given)") + helper

    assert [each.parameters for each in lint(source, "shell-injection")] == [("boat",)]


def wrapped(body):
    return f"""{DECORATED}import asyncio, functools, logging
def tie(boat, **rest):
    os.system("tie " + boat)
def relay(function, args, kwargs):
    return function(*args, **kwargs)
def relay_twice(function, args, kwargs):
    return function(*args, **kwargs)["tie"](**kwargs)
def dispatched(function):
    @functools.wraps(function)
    async def wrapper(action, *args, **kwargs):
{textwrap.indent(body, " " * 8)}
    return wrapper
@mcp.tool()
@dispatched
def moor(action: str, boat: str):
    os.system("ring")
    return {{"tie": tie}}
"""


@pytest.mark.parametrize(
    "body",
    [
        "handlers = function(action, **kwargs)\nreturn handlers[action](**kwargs)",
        "handlers = function(action, **kwargs)\nif is_late(handlers):\n    handlers = await handlers\n"
        "return await handlers[action](**kwargs)",
        "function(action, **kwargs)\nreturn await asyncio.to_thread(tie, **kwargs)",
        "function(action, **kwargs)\nreturn functools.partial(tie, **kwargs)()",
        "given = dict(kwargs)\nfunction(action, **kwargs)\nreturn tie(**given)",
        "function(action, **kwargs)\nfor value in kwargs.values():\n    tie(value)",
        "return relay_twice(function, (action,), kwargs)",
    ],
)
def test_a_wrapper_that_hands_the_arguments_to_other_code(lint, body):
    findings = lint(wrapped(body), "handler-mismatch,shell-injection")

    assert [(each.rule, each.parameters) for each in findings] == [("shell-injection", ("boat",))]


@pytest.mark.parametrize(
    "body",
    [
        "return function(action, *args, **kwargs)",
        'logging.info(f"called with {kwargs}")\nreturn function(action, **kwargs)',
        'check(kwargs.get("token"))\nreturn function(action, **kwargs)',
        "try:\n    return function(action, **kwargs)\nexcept OSError:\n    return function(action, **kwargs)",
        "return await asyncio.to_thread(function, action, **kwargs)",
        "call = functools.partial(function, action, **kwargs)\nreturn call()",
        "return await asyncio.to_thread(lambda: function(action, **kwargs))",
        "return relay(function, (action,), kwargs)",
    ],
)
def test_a_wrapper_that_only_calls_its_function_reads_nothing(lint, body):
    assert ignored(lint(wrapped(body), "handler-mismatch")) == [(("boat",), "warning")]


@pytest.mark.parametrize(
    ("nested", "count"),
    [
        ('class Place:\n    def __init__(self):\n        self.berth = arguments.get("berth")\nplace = Place()', 0),
        ('class place:\n    berth = arguments["berth"]', 0),
        ("class place:\n    def show(self):\n        return describe(arguments)", 0),
        ('def place():\n    return arguments.get("berth")', 0),
        ('place = lambda: arguments["berth"]', 0),
        ('def find():\n    return arguments["berth"]\nplace = Harbour(hooks={"find": find})', 0),
        ('class place:\n    day = arguments.get("day")', 1),
        ('if name == "leave":\n    class place:\n        berth = arguments["berth"]', 1),
        ('place = {"moor": lambda: 1, "leave": lambda: arguments["berth"]}[name]()', 1),
    ],
)
def test_an_argument_that_a_nested_class_or_function_reads(lint, nested, count):
    source = dispatching(f'{nested}\nif name == "moor":\n    return tie(place, arguments.get("boat"))')

    assert len(ignored(lint(source, "handler-mismatch"))) == count


def test_a_sink_in_a_threaded_handler_that_a_wrapper_picks(lint):
    threaded = """
def threaded(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        return await asyncio.to_thread(function, *args, **kwargs)
    return wrapper
tie = threaded(tie)
"""
    source = wrapped("return await function(action, **kwargs)[action](**kwargs)") + threaded
    source = source.replace('{"tie": tie}', '{"look": threaded(lambda **rest: 1), "tie": tie}')

    findings = lint(source, "handler-mismatch,shell-injection")

    assert [(each.rule, each.parameters) for each in findings] == [("shell-injection", ("boat",))]
