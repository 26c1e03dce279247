"""A project's own marks, tests and settings are weighed before a finding is shown by default."""

import pytest
from handlers import server, severities

MARKED = """
import shutil
import vendor
from langchain_core.tools import tool

def mark(function):
    function.safe = False
    return function

def marker(*args, **flags):
    return mark

dangerous_tool = safe_tool = no_confirmation = non_destructive = mark
policy = risk = requires_approval = marker

@tool
{decorator}
def delete_folder(path: str):
    "Delete a folder. Only call this after the user has confirmed."
    shutil.rmtree(path)

@tool
def delete_cluster(path: str):
    "Delete a cluster."
    shutil.rmtree(path)

vendor.run([delete_folder, delete_cluster])
"""


@pytest.mark.parametrize(
    ("decorator", "expected"),
    [
        ("@dangerous_tool", "note"),
        ("@requires_approval('deletes a folder')", "note"),
        ("@risk('high')", "note"),
        ("@policy(needs_confirmation=True)", "note"),
        ("@policy(risk_level=vendor.Risk.HIGH)", "note"),
        ("@policy(tags={'files', 'destructive'})", "note"),
        ("@policy(metadata={'dangerous': True})", "note"),
        ("@safe_tool", "warning"),
        ("@no_confirmation", "warning"),
        ("@non_destructive", "warning"),
        ("@risk('low')", "warning"),
        ("@requires_approval(False)", "warning"),
        ("@policy(dangerous=False)", "warning"),
        ("@policy(danger_level='low')", "warning"),
        ("@policy(auto_approve=True)", "warning"),
        ("@policy(title='A dangerous tool')", "warning"),
    ],
)
def test_a_mark_lowers_only_its_own_tool(lint, decorator, expected):
    source = MARKED.format(decorator=decorator)

    assert severities(lint(source, select="prompt-only-permission")) == [expected]
    source = source.replace(" Only call this after the user has confirmed.", "")
    notes = [it for it in lint(source, select="unguarded-destructive") if it.severity == "note"]
    assert [it.message.split("`")[1] for it in notes] == ["delete_folder"] * (expected == "note")


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("not vendor.is_confirmed(key)", "note"),
        ("not vendor.gate.check_approval(action=key)", "note"),
        ("vendor.booking(key).is_confirmed()", "warning"),
        ("not vendor.send_confirmation(key)", "warning"),
    ],
)
def test_a_test_of_a_confirmation(lint, test, expected):
    source = server(f"if {test}:\n    return 'Pending'\nshutil.rmtree(key)", "key: str", "delete_folder")

    assert severities(lint(source, select="unguarded-destructive")) == [expected]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("vendor.settings.debug", "note"),
        ("os.getenv('SHOW_TRACEBACK')", "note"),
        ("not vendor.settings.debug", "warning"),
        ("vendor.is_down()", "warning"),
        ("DEBUG", "warning"),
    ],
)
def test_a_traceback_behind_a_setting(lint, test, expected):
    body = (
        f"try:\n    return vendor.load(key)\nexcept Exception:\n    if {test}:\n        return traceback.format_exc()"
    )
    source = server(f"{body}\n    raise", "key: str", "load") + "\nimport traceback\nDEBUG = True\n"

    assert severities(lint(source, select="leaky-error")) == [expected]


@pytest.mark.parametrize(("test", "expected"), [("len(text) > 9000", []), ("vendor.is_slow()", ["warning"])])
def test_a_page_that_is_whole_only_when_short(lint, test, expected):
    body = f"text = requests.get(url).text\nif {test}:\n    return text[:9000]\nreturn text"

    assert severities(lint(server(body, "url: str", "fetch"), select="unbounded-result")) == expected


def test_graphql_has_no_rows(lint):
    body = "document = vendor.gql(query)\nreturn vendor.session.execute(document)"

    assert lint(server(body, "query: str", "ask"), select="unbounded-result") == []


@pytest.mark.parametrize(
    ("code", "expected"), [("not_found", "note"), ("unsupported_format", "note"), ("internal_error", "warning")]
)
def test_an_error_code_may_name_the_cause(lint, code, expected):
    body = f"if not vendor.has(key):\n    return {{'error': '{code}'}}\nreturn vendor.load(key)"

    assert severities(lint(server(body, "key: str", "load"), select="uninformative-error")) == [expected]
