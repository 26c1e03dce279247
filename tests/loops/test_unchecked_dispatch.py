import pytest
from loop_samples import APIS, line_of, loop

RULE = "unchecked-dispatch"


@pytest.mark.parametrize("api", APIS)
def test_globals_with_the_way_from_the_name(lint, api):
    [finding] = lint(loop(api, "result = globals()[name](**ARGUMENTS)"), RULE)

    assert finding.severity == "error"
    assert finding.message.startswith("`globals()[name]` lets the model call any function")
    assert [step.span.line for step in finding.trace] == [finding.span.line - 1, finding.span.line]


@pytest.mark.parametrize(
    ("run", "severity"),
    [
        ("function = globals().get(name)\nif function:\n    result = function(**ARGUMENTS)", "error"),
        ("if name in globals():\n    result = globals()[name]()", "error"),
        ("result = vars(requests)[name](**ARGUMENTS)", "error"),
        ("result = requests.__dict__[name](**ARGUMENTS)", "error"),
        ("result = eval(name)(**ARGUMENTS)", "error"),
        ('result = eval(f"{name}(**{call.function.arguments})")', "error"),
        ('exec(name + "()")', "error"),
        ("result = get_weather(**eval(call.function.arguments))", "error"),
        ('import importlib\nresult = importlib.import_module(f"{name}").run(ARGUMENTS)', "error"),
        ("result = getattr(requests, name)(**ARGUMENTS)", "warning"),
        ("if hasattr(client, name):\n    result = getattr(client, name)(**ARGUMENTS)", "warning"),
        ("found = getattr(client, name.strip(), None)\nif callable(found):\n    result = found()", "warning"),
        ('if name.startswith("_"):\n    continue\nresult = getattr(client, name)()', "warning"),
        ('if name in ("exit", "eval"):\n    continue\nresult = globals()[name]()', "error"),
        ('if name not in HANDLERS:\n    print("unknown")\nresult = globals()[name]()', "error"),
        ("if name in HANDLERS or question:\n    result = globals()[name]()", "error"),
        ("result = globals()[name]()\nassert name in HANDLERS", "error"),
        ("result = (HANDLERS.get(name) or globals().get(name))()", "error"),
        ("result = HANDLERS.get(name, globals().get(name))()", "error"),
        ("result = (HANDLERS[name] if name in HANDLERS else globals()[name])()", "error"),
        ("result = {**globals(), **locals()}[name]()", "error"),
        ("if name in globals().keys():\n    result = globals()[name]()", "error"),
        ("import sys\nresult = getattr(sys.modules[__name__], name)()", "error"),
        ("import collections\nuses = collections.Counter()\nuses[name] += 1\nresult = globals()[name]()", "error"),
        ("log = {}\nlog.setdefault(name, [])\nlog[name].append(1)\nresult = globals()[name]()", "error"),
        ("result = question.retry(lambda: globals()[name]())", "error"),
        ("raise SystemExit(globals()[name]())", "error"),
        ("import asyncio\nresult = asyncio.to_thread(globals()[name], **ARGUMENTS)", "error"),
    ],
)
def test_reports(lint, run, severity):
    assert [finding.severity for finding in lint(loop(run=run), RULE)] == [severity]


@pytest.mark.parametrize(
    "run",
    [
        "result = HANDLERS[name](**ARGUMENTS)",
        "result = HANDLERS.get(name, print)(**ARGUMENTS)",
        "result = globals()[HANDLERS[name]]()",
        "if name in HANDLERS:\n    result = globals()[name]()",
        "if name not in HANDLERS:\n    continue\nresult = eval(name)()",
        "if not question or name not in HANDLERS:\n    raise ValueError(name)\nresult = globals()[name]()",
        "if name in HANDLERS and question:\n    result = globals()[name]()",
        "assert name in HANDLERS\nresult = globals()[name]()",
        "known = name in HANDLERS\nresult = globals()[name]() if known else 'unknown'",
        'if name == "a" or name == "b":\n    result = globals()[name]()',
        'match name:\n    case "a" | "b":\n        result = globals()[name]()',
        'if any(each["function"]["name"] == name for each in DEFINITIONS):\n    result = globals()[name]()',
        "if HANDLERS.get(name) is None:\n    continue\nresult = globals()[name]()",
        "schema = HANDLERS[name]\nresult = globals()[name]()",
        'result = getattr(client, f"tool_{name}")()',
        'result = getattr(client, "tool_" + name)()',
        'result = getattr(client, "tool_%s" % name)()',
        'if name.startswith("tool_"):\n    result = getattr(client, name)()',
        'found = getattr(client, name)\nif getattr(found, "is_tool", False):\n    result = found()',
        "found = getattr(client, name)\nif found in HANDLERS.values():\n    result = found()",
        "result = getattr(client, question)()",
        "result = str(getattr(client, name, None))",
        'result = [globals()[each["function"]["name"]]() for each in DEFINITIONS]',
        'result = eval("1 + 1")',
    ],
)
def test_stays_quiet(lint, run):
    assert lint(loop(run=run), RULE) == []


@pytest.mark.parametrize(
    ("check", "helper"),
    [
        ("require(name)", "def require(name):\n    if name not in HANDLERS:\n        raise KeyError(name)"),
        ("if not ok(name):\n    continue", "def ok(name):\n    return name in HANDLERS"),
        ("if not ok(name):\n    continue", "def ok(n):\n    if n in HANDLERS:\n        return True\n    return False"),
    ],
)
def test_a_helper_may_hold_the_check(lint, check, helper):
    assert lint(loop(run=f"{check}\nresult = globals()[name]()", helpers=helper), RULE) == []


def test_a_helper_in_another_file_is_judged_with_its_callers_check(lint):
    helper = "def run(call):\n    return globals()[call.function.name](call.function.arguments)"
    unchecked = loop(run="import runner\nresult = runner.run(call)")
    checked = loop(run="import runner\nif name in HANDLERS:\n    result = runner.run(call)")

    [finding] = lint({"agent.py": unchecked, "runner.py": helper}, RULE)

    assert line_of(finding).startswith("return globals()")
    assert lint({"agent.py": checked, "runner.py": helper}, RULE) == []


def test_a_call_that_is_collected_from_a_stream(lint):
    source = """
    def converse(client, messages):
        calls = {}
        for chunk in client.chat.completions.create(model="gpt-5", messages=messages, stream=True):
            for piece in chunk.choices[0].delta.tool_calls or []:
                entry = calls.setdefault(piece.index, {"name": "", "arguments": ""})
                entry["name"] += piece.function.name or ""
        for call in calls.values():
            globals()[call["name"]]()
    """

    assert len(lint(source, RULE)) == 1


@pytest.mark.parametrize(
    "pattern", ["ToolUseBlock(name=name, input=given)", '{"type": "tool_use", "name": name, "input": given}']
)
def test_a_call_that_a_pattern_takes_apart(lint, pattern):
    source = f"""
    def run(blocks):
        for block in blocks:
            match block:
                case {pattern}:
                    globals()[name](**given)
    """

    assert len(lint(source, RULE)) == 1
