"""One walk of a function serves later calls only while the globals that it uses are as they were."""

import pytest

from schemalint.flow.walk import walker

STORE = """
last = other = "ls"

def remember(value):
    global last
    last = value

def note(value):
    global other
    other = value

def recall():
    return last

def run_last():
    os.system("echo " + recall())
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("run_last()\nremember(x)\nrun_last()", "shell"),
        ("note(y)\nrun_last()\nremember(x)\nrun_last()", "shell"),
        ("remember(shlex.quote(x))\nrun_last()\nremember(x)\nrun_last()", "shell"),
        ("remember(x)\nnote(y)\nrun_last()", "shell"),
        ("remember('a')\nremember(x)\nremember('a')\nrun_last()", ""),
        ("remember(x)\nremember('a')\nremember(x)\nrun_last()", "shell"),
        ("note(x)\nrun_last()", ""),
    ],
)
def test_a_call_sees_the_globals_of_its_own_moment(verdict, body, expected):
    assert verdict(body, STORE) == expected


def test_a_later_tool_does_not_inherit_an_earlier_tools_globals(sinks):
    tools = "@mcp.tool()\ndef first(x: str):\n    remember(x)\n    run_last()\n"
    tools += "@mcp.tool()\ndef second(x: str):\n    note(x)\n    run_last()\n"

    assert [finding.tools for finding in sinks(STORE + tools)] == [("first",)]


def test_a_changed_global_does_not_repeat_the_walk_of_code_that_ignores_it(verdict, monkeypatch):
    monkeypatch.setattr(walker, "EXACT_STEPS", 999)
    monkeypatch.setattr(walker, "MAX_STEPS", 1_000)
    long_helper = "def work():\n" + "    count = 1\n" * 200
    calls = "".join(f"remember(x + '{i}')\nwork()\n" for i in range(20))

    assert verdict(calls + "run_last()", STORE + long_helper) == "shell"


SESSION = """
import enum
class State(enum.Enum):
    IDLE = 1
    OPEN = 2
class Session:
    def __init__(self):
        self.state = {0}
    def open(self):
        self.state = {1}
session, lazy, shared = Session(), None, {{"state": {0}}}
def current():
    global lazy
    if lazy is None:
        lazy = Session()
    return lazy
def open_shared():
    shared["state"] = {1}
@mcp.tool()
def run(x: str):
    if {2} == {0}:
        raise RuntimeError("open a session first")
    os.system("ls " + x)
"""


@pytest.mark.parametrize("states", [("State.IDLE", "State.OPEN"), ("'idle'", "'open'")])
@pytest.mark.parametrize("state", ["session.state", "current().state", "shared['state']"])
def test_the_first_state_of_what_outlives_a_call_decides_nothing(sinks, states, state):
    assert [it.rule for it in sinks(SESSION.format(*states, state))] == ["shell-injection"]
