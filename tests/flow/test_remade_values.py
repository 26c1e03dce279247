"""Arguments that a library or a helper stands between, on their way to a sink."""

import pytest

HELPERS = """
import sympy, tldextract, vendor
def known():
    return [row[0] for row in db.execute("select name from areas")]
def refusal(names):
    bad = [it for it in names if it.lower() not in known()]
    if bad:
        return {"error": "unknown", "names": bad}
    return None
"""
QUERY = "\ndb.execute('select 1 from t where a in (' + ','.join(items) + ')')"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if [it for it in items if it not in known()]: return" + QUERY, ""),
        ("error = refusal(items)\nif error: return error" + QUERY, ""),
        ("if error := refusal(items): return error" + QUERY, ""),
        ("error = refusal(items)\nif error: print(error)" + QUERY, "sql"),
        ("error = refusal(items)\nif not error: return" + QUERY, "sql"),
        ("if refusal([x]): return" + QUERY, "sql"),
        ("requests.get('https://example.org/a/' + vendor.ToText(x) + '/b')", ""),
        ("os.system('echo ' + vendor.ToText(x))", "shell"),
        ("subprocess.run(['git', 'log', os.path.splitext(os.path.abspath(x))[0] + '.txt'])", ""),
        ("subprocess.run(['git', 'log', os.path.splitext(x)[0] + '.txt'])", "argv"),
        ("site = tldextract.extract(x)\nopen(ROOT / f'{site.domain}.{site.suffix}.json', 'w')", ""),
        ("os.system(f'whois {tldextract.extract(x).domain}')", "shell"),
        ("sympy.simplify(sympy.symbols(x))", ""),
    ],
)
def test_what_is_left_of_the_argument(verdict, body, expected):
    assert verdict(body, HELPERS) == expected


@pytest.mark.parametrize(("value", "severity"), [("text", "error"), ("vendor.shape(text)", "note")])
def test_a_kept_value_is_sure_only_without_an_unknown_call(sinks, value, severity):
    [finding] = sinks(f"""
        import vendor
        SAVED = {{}}
        @mcp.tool()
        def keep(text: str):
            SAVED[str(len(SAVED))] = {value}
        @mcp.tool()
        def show(key: str):
            if key not in SAVED:
                return "Error: not found"
            os.system(f"echo {{SAVED[key]}}")
    """)

    assert finding.severity == severity
    assert "after a check" not in finding.message


def test_a_trace_does_not_start_in_the_code_that_builds_every_schema(lint):
    framework = """
import inspect
def schema_of(function):
    properties = {}
    for name in inspect.signature(function).parameters:
        properties[name] = {"type": "string"}
    return {"type": "object", "properties": properties}
"""
    server = """
import os
from langchain_core.tools import StructuredTool
from framework import schema_of
def ping(host: str, count: str):
    os.system(f"ping {host}")
tool = StructuredTool(name="ping", description="Ping a host.", args_schema=schema_of(ping), func=ping)
"""
    [finding] = lint({"server.py": server, "framework.py": framework}, "shell-injection")

    assert finding.trace[0].span.path.endswith("server.py")
