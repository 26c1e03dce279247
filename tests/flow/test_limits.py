"""Large and hostile code is analysed to the end, or the run says that it was not."""

import pytest

import schemalint
from schemalint.flow.walk import walker

TOOL = "import os\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP('test')\n@mcp.tool()\ndef tool(x: str):\n"


def test_two_thousand_elifs(verdict):
    arms = "".join(f"elif x == 'v{i}':\n    q = 'c{i}'\n" for i in range(2000))

    assert verdict(f"if x == '':\n    q = ''\n{arms}else:\n    q = x\ndb.execute('A ' + q)") == "sql"


@pytest.mark.parametrize("term", ["'a'", "x", "y.strip()"])
def test_two_thousand_concatenations(verdict, term):
    assert verdict("os.system('echo ' + " + f"{term} + " * 2000 + "x)") == "shell"


def test_two_thousand_optional_additions(verdict):
    additions = "".join(f"if n > {i}:\n    q += f' a{i} {{x}}'\n    words += ['-m', y]\n" for i in range(2000))

    assert verdict(f"q, words = 'A', ['git']\n{additions}db.execute(q)") == "sql"


def test_functions_that_all_call_each_other(verdict):
    calls = " + ".join(f"f{i}(v + '{i}')" for i in range(25))
    helpers = "".join(f"def f{i}(v):\n    if len(v) > 9:\n        return v\n    return {calls}\n" for i in range(25))

    assert verdict("os.system('echo ' + f0(x))", helpers) == "shell"


def test_calls_that_double_at_every_level(verdict):
    helpers = "".join(f"def f{i}(v):\n    return f{i + 1}(v + 'a') + f{i + 1}('b' + v)\n" for i in range(30))

    assert verdict("os.system('echo ' + f0(x))", helpers + "def f30(v):\n    return v") == "shell"


def test_values_that_double_at_every_step(verdict):
    doubling = "s = s + s\nd = [d, d, {'a': d}]\nt = t.replace('a', 'aaaa')\n" * 200

    assert verdict(f"s = d = x\nt = 'a' * 10**10 + 'a'\n{doubling}os.system('echo ' + s + str(d) + t)") == "shell"


@pytest.mark.parametrize("unquoted", [None, 0, 30, 59])
def test_one_unquoted_piece_among_many(verdict, unquoted):
    pieces = [f"str(table['k{i}'])" if i == unquoted else f"shlex.quote(table['k{i}'])" for i in range(60)]
    command = " + ' ' + ".join(pieces)

    assert verdict(f"os.system('echo ' + {command})") == ("" if unquoted is None else "shell")


@pytest.mark.parametrize(("last", "expected"), [("'{}'", ""), ("{}", "sql")])
@pytest.mark.parametrize("field", ["table['k{}']", "x.split(',')[{}]"])
def test_one_escaped_piece_outside_quotes_among_many(verdict, field, last, expected):
    pieces = [f"{{escape({field.format(i)})}}" for i in range(40)]
    columns = ", ".join(f"c = '{piece}'" for piece in pieces[:-1])
    body = f'db.execute(f"UPDATE t SET {columns} WHERE id = {last.format(pieces[-1])}")'

    assert verdict(body, 'def escape(v):\n    return v.replace("\'", "\'\'")') == expected


def test_many_pieces_that_are_safe_in_different_ways(verdict):
    quoted = " + ' ' + ".join(f"shlex.quote(table['k{i}'])" for i in range(40))

    assert verdict(f"os.system('echo ' + {quoted} + ' ' + re.sub('[^a-z]', '', table['name']))") == ""


def test_checked_fields_beside_many_pieces_of_another_argument(verdict):
    quoted = " + ' ' + ".join(f"shlex.quote(x.split()[{i}]) + shlex.quote(items[{i}])" for i in range(40))
    check = "assert table['a'] in ALLOWED and table['b'] in ALLOWED"

    assert verdict(f"{check}\nos.system('echo ' + table['a'] + ' ' + table['b'] + ' ' + {quoted})") == ""


@pytest.mark.parametrize(("last", "expected"), [("https://", "url by design"), ("https://example.com/", "")])
def test_one_host_among_many_paths(verdict, last, expected):
    arms = "".join(f"elif n == {i}:\n    url = 'https://example.com/' + table['k{i}']\n" for i in range(32))
    body = f"if flag:\n    url = 'https://example.com'\n{arms}else:\n    url = '{last}' + table['last']\n"

    assert verdict(body + "requests.get(url)") == expected


def test_deeply_nested_loops(verdict):
    loops = "".join(f"{' ' * i}v{i} = ''\n{' ' * i}for i{i} in items:\n{' ' * (i + 1)}v{i} = x\n" for i in range(18))

    assert verdict(f"{loops}{' ' * 18}os.system('echo ' + v0)") == "shell"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("(a+)+", ""),
        ("(.*a){99999}", "shell"),
        ("(a|bc)" * 300, ""),
        ("(" * 3000, "shell"),
        ("a{99999999999999}", "shell"),
    ],
)
def test_catastrophic_and_broken_patterns(verdict, pattern, expected):
    assert verdict(f"assert re.fullmatch({pattern!r}, x)\nos.system('echo ' + x)") == expected


@pytest.mark.parametrize(("word", "expected"), [("v", "shell"), ("shlex.quote(v)", "")])
def test_a_very_long_chain_of_calls(verdict, word, expected):
    chain = "".join(f"def f{i}(v):\n    f{i + 1}(v)\n" for i in range(300))

    assert verdict("f0(x)", f"{chain}def f300(v):\n    os.system('echo ' + {word})") == expected


def test_too_many_steps_is_a_problem_and_keeps_what_was_found(project, monkeypatch):
    monkeypatch.setattr(walker, "EXACT_STEPS", 20)
    monkeypatch.setattr(walker, "MAX_STEPS", 50)
    report = schemalint.check(project(TOOL + "    os.system('echo ' + x)\n" + "    y = x\n" * 60), select=["sink"])

    assert [finding.rule for finding in report.findings] == ["shell-injection"]
    assert "50 data-flow steps" in report.problems[0].message


@pytest.mark.parametrize(("text", "expected"), [("node.name", "shell"), ("shlex.quote(node.name)", ""), ("'a'", "")])
def test_a_visitor_with_many_methods(verdict, monkeypatch, text, expected):
    monkeypatch.setattr(walker, "EXACT_STEPS", 500)
    visits = "self.lines.append(node.word{0}); self.visit(node.left{0}); self.lines.append(node.end{0}); " * 2
    methods = "".join(f"    def on_{i}(self, node):\n        {visits.format(i)}\n" for i in range(20))
    visitor = (
        "class Visitor:\n    def __init__(self):\n        self.lines = []\n"
        "    def visit(self, node):\n        getattr(self, 'on_' + node.kind)(node)\n"
        f"    def on_leaf(self, node):\n        os.system('echo ' + {text})\n"
    )

    assert verdict("Visitor().visit(json.loads(x))", visitor + methods) == expected


@pytest.mark.parametrize(("check", "expected"), [("assert node['field'] in ALLOWED", ""), ("pass", "sql")])
def test_a_visitor_of_ordinary_size_keeps_the_check_at_its_leaf(verdict, check, expected):
    method = (
        "    def on_{0}(self, node):\n        return self.visit(node['a{0}'], {0}) + self.visit(node['b{0}'], -{0})\n"
    )
    visitor = (
        "class Filter:\n    def visit(self, node, side):\n        return getattr(self, 'on_' + node['kind'])(node)\n"
        f"    def on_leaf(self, node):\n        {check}\n        return node['field']\n"
    ) + "".join(map(method.format, range(40)))

    assert verdict("db.execute('SELECT * FROM t WHERE ' + Filter().visit(table, 0))", visitor) == expected


def test_none_is_still_known_after_very_many_other_constants(verdict):
    numbers = ", ".join(map(str, range(10_000)))
    body = f"print({numbers})\nif next((it for it in items if it not in ALLOWED), None) is None:\n"

    assert verdict(body + "    os.system('echo ' + ' '.join(items))") == ""


@pytest.mark.parametrize(("check", "expected"), [("raise RuntimeError(result)", 0), ("pass", 1)])
def test_a_dispatchers_check_of_the_result_counts_for_its_last_tool_too(lint, check, expected):
    arms = "".join(f"    elif name == 'other{i}':\n        result = other({i})\n" for i in range(100))
    source = f"""
from mcp.server import Server
from mcp.types import Tool
server = Server('test')

def last(arguments):
    if not arguments.get('id'):
        return 'Error: no such paper'
    return 'done'

@server.list_tools()
async def tools():
    return [Tool(name='last', inputSchema={{'type': 'object', 'properties': {{'id': {{'type': 'string'}}}}}})]

@server.call_tool()
async def call(name, arguments):
    if name == 'first':
        result = other(0)
{arms}    elif name == 'last':
        result = last(arguments)
    if result.startswith('Error'):
        {check}
    return result
"""

    assert len(lint({"server.py": source}, select="error-as-success")) == expected
