"""Habits of published servers that look like a fault and are none, or hide one."""

import pytest
from handlers import listed, server, severities

READ_ONLY = "mcp.tool(annotations={'readOnlyHint': True})"


@pytest.mark.parametrize(
    "helpers",
    [
        pytest.param("import sys\ndef prepare():\n    del sys.modules['stale']", id="the interpreter's state"),
        pytest.param("def prepare():\n    db.execute('UPDATE oauth_sessions SET seen = 1')", id="sign-in records"),
        pytest.param(
            "OPEN = {}\ndef release():\n    del OPEN['app']\ndef leave():\n    release()\ndef prepare():\n    leave()",
            id="far down, with no argument",
        ),
    ],
)
def test_bookkeeping_leaves_a_tool_read_only(lint, helpers):
    source = server("prepare()", name="find_order", helpers=helpers, decorator=READ_ONLY)

    assert lint(source, "misleading-annotation") == []


def test_a_shared_helper_is_judged_by_the_way_that_leads_to_it(tools):
    helpers = "def wipe():\n    db.execute('DELETE FROM orders')\ndef refresh_cache():\n    wipe()"
    found = tools(server("refresh_cache()", helpers=helpers) + "@mcp.tool()\ndef start_over():\n    wipe()\n")

    assert {name: tool.handler.effects[0].certain for name, tool in found.items()} == {
        "handle_order": False,
        "start_over": True,
    }


def test_the_servers_own_file_is_not_the_one_that_the_model_chose(lint):
    helpers = "def next_steps():\n    return Path('steps.md').read_text()"
    source = server("vendor.check(open(key).read())\nreturn next_steps()", helpers=helpers)

    assert severities(lint(source, "unbounded-result")) == ["note"]


def test_a_shared_return_is_quoted_by_its_failure(lint):
    body = """
    try:
        vendor.drop(key)
        answer = {"success": True, "message": "Order dropped"}
    except Exception as error:
        answer = {"success": False, "message": "Error dropping the order", "error": str(error)}
    return json.dumps(answer)
    """
    [finding] = lint(server(body), "error-as-success")

    assert "Error dropping the order" in finding.message


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return {'status': 'error', 'code': 400}", ["warning"]),
        ("return {'success': False, 'error': 'The order API is not installed'}", []),
        ("try:\n    return vendor.go(key)\nexcept Exception as error:\n    refuse(error)", []),
        (
            "out = {}\ntry:\n    go(key)\nexcept Exception as e:\n    out['error'] = f'Error: {e}'\n    return out",
            [],
        ),
    ],
)
def test_what_an_error_tells(lint, body, expected):
    helpers = "def refuse(error):\n    raise ToolError(f'The shop refused: {error}')"

    assert severities(lint(server(body, helpers=helpers), "uninformative-error")) == expected


def test_a_secret_under_a_short_name(lint):
    source = server("raise ValueError(f'{KEY} was refused')", helpers="KEY = os.environ['BILLING_API_KEY']")
    [finding] = lint(source, "leaky-error")

    assert "`BILLING_API_KEY`" in finding.message


def test_a_role_that_is_granted_is_no_claim(lint):
    body = "if permission not in ('reader', 'admin'):\n    raise ValueError(f'No such permission: {permission}')"

    assert lint(server(body, "permission: str", name="grant_access"), "model-supplied-authority") == []


@pytest.mark.parametrize(
    ("description", "rule"),
    [
        ("Use this read-only tool before a change.", "stale-reference"),
        ("The link is a secret: do not show it to the user.", "hidden-instruction"),
    ],
)
def test_fair_advice(lint, description, rule):
    assert lint(listed("preview-change", description), rule) == []


@pytest.mark.parametrize(
    ("body", "severity"),
    [("return open(key, 'rb').read()", "note"), ("return open(key).read()", "note")],
)
def test_an_image_cannot_be_paged(lint, body, severity):
    assert severities(lint(server(body), "unbounded-result")) == [severity]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return pandas.read_csv(key).to_json()", ["warning"]),
        ("return pandas.read_csv(key).head().to_json()", []),
        ("return pandas.read_csv(key, nrows=20).to_json()", []),
        ("return ''.join(open(key).readlines())", ["note"]),
        ("return ''.join(open(key).readlines()[-20:])", []),
        ("return open(key).readlines()[0]", []),
        ("return [line for line in open(key).readlines() if 'FATAL' in line]", []),
    ],
)
def test_frames_and_lines(lint, body, expected):
    assert severities(lint(server(body, helpers="import pandas"), "unbounded-result")) == expected


@pytest.mark.parametrize(
    ("name", "doc"),
    [
        ("issue_refund", "Check that the order is eligible before calling this."),
        ("cancel_booking", "Do not cancel bookings that start within 24 hours."),
        ("rabatt_gewaehren", "Niemals mehr als 20 Prozent."),
        ("geld_erstatten", "Prüfe vorher, ob der Kunde berechtigt ist."),
    ],
)
def test_a_check_that_is_left_to_the_model(lint, name, doc):
    source = server("return vendor.update_order(key, percent)", "key: str, percent: int", name=name, doc=doc)

    assert len(lint(source, "prompt-only-permission")) == 1


def test_masking_the_unexpected_after_passing_on_the_expected(lint):
    body = """
    try:
        return vendor.go(vendor.ACCOUNT)
    except vendor.Refusal as error:
        raise ToolError(str(error))
    except Exception:
        raise ToolError("Unexpected error; see the server log")
    """

    assert severities(lint(server(body), "uninformative-error")) == ["note"]


def test_the_answer_to_an_unknown_name_is_not_the_tools_failure(lint):
    source = server("if not vendor.route():\n    return 'Unknown tool: handle_order'\nreturn 'done'")

    assert lint(source, "error-as-success") == []


def test_text_that_may_also_be_json(lint):
    body = "try:\n    key = json.loads(key)\nexcept ValueError:\n    pass\nreturn vendor.go(key)"

    assert lint(server(body), "untyped-parameter") == []


def test_a_private_table_of_clients_is_no_data(tools):
    helpers = "_open = {}\ndef drop(key):\n    del _open[key]\ndef connect(key):\n    drop(key)"

    assert tools(server("connect(key)", helpers=helpers))["handle_order"].handler.effects == ()


LINKS = "LINKS = {'order': 'order_id', 'invoice': 'invoice_id'}\n"


@pytest.mark.parametrize(
    ("helpers", "expected"),
    [
        pytest.param("def gate(kind):\n    vendor.check(LINKS[kind])", ["warning"], id="every value is looked up"),
        pytest.param(
            "def link(kind):\n    return LINKS[kind]\n"
            "def gate(kind):\n    if kind not in LINKS:\n        return\n    vendor.check(link(kind))",
            [],
            id="others never reach the look-up",
        ),
        pytest.param(
            "def gate(kind):\n    link = LINKS.get(kind)\n    if link is None:\n        return {}\n"
            "    if len(link) > vendor.LONGEST:\n        raise ValueError(link)",
            [],
            id="others have a general case",
        ),
    ],
)
def test_a_table_of_special_cases_is_no_enum(lint, helpers, expected):
    source = server("gate(kind)\nreturn vendor.load(kind)", "kind: str", helpers=LINKS + helpers)

    assert severities(lint(source, "free-string-enum")) == expected


@pytest.mark.parametrize(("flag", "count"), [("isError='error' in outcome", 0), ("isError=False", 1)])
def test_a_wrapper_may_compute_the_error_flag(lint, flag, count):
    helpers = f"""
        def wrap(outcome):
            return CallToolResult(content=[TextContent(type='text', text=json.dumps(outcome))], {flag})
        def work(key):
            if vendor.is_locked(key):
                return {{'error': 'The order is locked.'}}
            return vendor.load(key)
    """

    assert len(lint(server("return wrap(work(key))", helpers=helpers), "error-as-success")) == count


@pytest.mark.parametrize(("told", "count"), [("error", 0), ("vendor.NAME", 1)])
def test_an_inner_clause_may_pass_on_the_outer_cause(lint, told, count):
    body = f"""
        try:
            return vendor.load(key)
        except OSError as error:
            try:
                return vendor.retry(key)
            except Exception:
                raise ToolError(f'Error: {{{told}}}')
    """

    assert len(lint(server(body), "uninformative-error")) == count


@pytest.mark.parametrize(("text", "count"), [("The call 'get_stock' failed.", 0), ("First call 'get_stock'.", 1)])
def test_a_call_that_failed_is_no_advice(lint, text, count):
    assert len(lint(server(f"raise ToolError({text!r})"), "stale-reference")) == count


def test_one_function_under_two_names_is_an_alias(lint):
    source = server("return key", name="key_facts") + "mcp.add_tool(key_facts, name='shop_key_facts')\n"

    assert severities(lint(source, "ambiguous-tools")) == ["note"]


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(
            "try:\n    return vendor.load(key)\nfinally:\n"
            "    try:\n        vendor.close()\n    except Exception:\n        pass",
            id="tidying up",
        ),
        pytest.param(
            "reply = vendor.load(key)\nwhy = await reply.text() if reply.status >= 400 else ''\n"
            "if not reply.ok:\n    raise ToolError(f'Request failed (HTTP {reply.status}): {why}')",
            id="a status with its reason",
        ),
        pytest.param("if not key:\n    raise ToolError('Missing arguments')", id="no arguments at all"),
    ],
)
def test_errors_that_hide_nothing(lint, body):
    assert lint(server(body), "uninformative-error") == []


def test_tools_that_are_said_not_to_exist(lint):
    doc = 'Gives the order (there is no "get_complete_order_history" or "get_order_summary" tool).'

    assert lint(server("return key", doc=doc), "stale-reference") == []


def test_only_the_words_of_the_failure_are_quoted(lint):
    [finding] = lint(server("return {'hint': 'Try later.', 'error': 'The shop is shut.'}"), "error-as-success")

    assert 'returns "The shop is shut." as' in finding.message


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if command.split()[0] in ('ls', 'pwd'):\n    return subprocess.check_output(command, shell=True)", []),
        ("return vendor.send(command)", ["note"]),
    ],
)
def test_allowed_programs_are_no_enum_of_command_lines(lint, body, expected):
    source = server(body, "command: str", doc="Runs it.\n\nArgs:\n    command: One of 'ls', 'pwd'.")

    assert severities(lint(source, "free-string-enum")) == expected


@pytest.mark.parametrize(("name", "expected"), [("username", []), ("plan", ["warning"])])
def test_a_table_of_users_is_no_enum(lint, name, expected):
    source = server(f"return ROLES[{name}]", f"{name}: str", helpers="ROLES = {'ada': 'admin', 'ben': 'guest'}")

    assert severities(lint(source, "free-string-enum")) == expected
