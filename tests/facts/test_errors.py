import pytest
from handlers import server, severities

FRAMEWORKS = {
    "mcp 2": "from mcp.server.mcpserver import MCPServer\n"
    "from mcp.server.mcpserver.exceptions import ToolError as Told\n"
    "tool = MCPServer('s').tool()",
    "pydantic-ai": "from pydantic_ai import Agent, ModelRetry as Told\ntool = Agent('m').tool_plain",
    "agents": "from agents import function_tool as tool",
    "fastmcp": "from fastmcp import FastMCP\ntool = FastMCP('s').tool",
}


def refusing(framework, statement):
    return (
        f"{FRAMEWORKS[framework]}\n@tool\ndef get_rate(code: str):\n    'Get it.'\n"
        f"    if len(code) != 3:\n        {statement}\n    return 1\n"
    )


def guarded(answer, clause="Exception as error"):
    return f"try:\n    return vendor.load(key)\nexcept {clause}:\n    {answer}"


def test_a_quoted_error_keeps_the_place_of_a_value_that_has_an_empty_fallback(lint):
    source = refusing("fastmcp", "return f\"Error: no rate for <{(code or '').strip()}>\"")

    [finding] = lint(source, select="error-as-success")

    assert "Error: no rate for <{}>" in finding.message


@pytest.mark.parametrize(
    "statement",
    [
        "return 'Error 500'",
        "return 'Fehler'",
        "return 'Es ist ein Fehler aufgetreten.'",
        "return 'Something went wrong. Please try again later.'",
        "return {'error': 'failed'}",
        "return 'ERR_42'",
        "return {'success': False}",
        "return json.dumps({'status': 'error', 'message': 'Invalid input'})",
        "return [TextContent(type='text', text='Error')]",
        "return CallToolResult(isError=True, content=[TextContent(type='text', text='Internal error')])",
        "raise ValueError('Ungültige Eingabe')",
        "raise ToolError('Invalid value')",
        "raise ValueError",
        "return fail('Error')",
        "refuse()",
    ],
)
def test_empty_words(lint, statement):
    helpers = "def fail(text):\n    return {'error': text}\ndef refuse():\n    raise ValueError('bad request')"
    source = server(f"if len(key) > 9:\n    {statement}\nreturn 'Done.'", helpers=helpers)

    assert severities(lint(source, select="uninformative-error")) == ["warning"]


@pytest.mark.parametrize(
    "body",
    [
        "if not key:\n    return 'Error: key is empty. Send the number on the receipt.'",
        "if not key:\n    raise ValueError('Order not found')",
        "if not key:\n    raise ValueError('Der Schlüssel fehlt. Bitte die Belegnummer senden.')",
        "if not key:\n    raise ValueError('订单不存在')",
        "if not key:\n    raise ValueError(vendor.explain(key))",
        "if not key:\n    return []",
        "if not key:\n    raise ValueError('Cannot handle an archived order')",
        "return 'Error rate: 0%'",
        guarded("return f'Error: {error}'"),
        guarded("raise"),
        guarded("return 'The warehouse is closed until 6:00. Ask again then.'"),
        "try:\n    raise ValueError('Error')\nexcept ValueError:\n    return 'Done.'",
    ],
)
def test_informative(lint, body):
    assert lint(server(body), select="uninformative-error") == []


@pytest.mark.parametrize(("text", "expected"), [("Missing 'action' argument", []), ("Missing argument", ["warning"])])
def test_a_quoted_parameter_informs_however_plain_its_name(lint, text, expected):
    source = server(f"if not key:\n    raise ValueError({text!r})").replace("key", "action")

    assert severities(lint(source, select="uninformative-error")) == expected


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        (guarded("return []"), "warning"),
        (guarded("logging.exception('no')\n    return None"), "warning"),
        (guarded("pass"), "warning"),
        (guarded("return f'Error handling order {key}'"), "note"),
        (guarded("return f'Error: {key}'"), "warning"),
        (guarded("return None", "KeyError"), "note"),
        (guarded("return []", "sqlite3.Error"), "warning"),
        (guarded("if vendor.gone():\n        return []\n    raise", "requests.HTTPError"), "note"),
        ("try:\n    vendor.save(key)\nexcept Exception:\n    pass\nreturn 'Saved.'", "warning"),
    ],
)
def test_lost_cause(lint, body, severity):
    assert severities(lint(server(body), select="uninformative-error")) == [severity]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("return load(key)", 1),
        ("found = load(key)\nif found is None:\n    raise ToolError(f'No order {key}.')\nreturn found", 0),
        ("load(key)\nreturn 'Done.'", 0),
    ],
)
def test_swallowing_helper_counts_only_where_its_answer_is_the_result(lint, body, count):
    helper = "def load(key):\n    try:\n        return vendor.load(key)\n    except Exception:\n        return None"

    assert len(lint(server(body, helpers=helper), select="uninformative-error")) == count


@pytest.mark.parametrize(
    ("framework", "exception", "fate"),
    [
        ("mcp 2", "ValueError", "withholds"),
        ("mcp 2", "Told", None),
        ("pydantic-ai", "ValueError", "end the run"),
        ("pydantic-ai", "Told", None),
        ("agents", "ValueError", "withholds"),
        ("fastmcp", "ValueError", None),
    ],
)
def test_message_that_the_framework_keeps_back(lint, framework, exception, fate):
    source = refusing(framework, f"raise {exception}('A currency code has three letters.')")

    findings = lint(source, select="uninformative-error")

    assert [fate in finding.message for finding in findings] == ([True] if fate else [])


def test_subclass_of_the_frameworks_error_is_passed_on(lint):
    source = refusing("mcp 2", "raise Own('A currency code has three letters.')") + "class Own(Told): ...\n"

    assert lint(source, select="uninformative-error") == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (guarded("return f'Error: {error}'"), ["warning"]),
        (guarded("return str(error)"), ["warning"]),
        (guarded("return {'error': str(error)}"), ["note"]),
        (guarded("return json.dumps({'success': False, 'reason': str(error)})"), ["note"]),
        (guarded("return f'Auftrag {key} konnte nicht geladen werden.'"), ["note"]),
        ("if not key:\n    return f'Order {key} not found'", ["note"]),
        (guarded("raise ToolError(f'Error: {error}')"), []),
        (guarded("return CallToolResult(isError=True, content=[TextContent(type='text', text=str(error))])"), []),
        ("return {'error': None, 'rows': vendor.rows()}", []),
        ("return f'No orders match {key}.'", []),
        ("return f'Failed jobs: {vendor.count()}'", []),
        ("return f'Errors: {vendor.count()}'", []),
    ],
)
def test_error_as_success(lint, body, expected):
    assert severities(lint(server(body), select="error-as-success")) == expected


def test_one_finding_lists_every_failure_of_a_tool(lint):
    body = "if not key:\n    return 'Error: no key'\n" + guarded("return f'Error: {error}'")

    [finding] = lint(server(body), select="error-as-success")

    assert len(finding.related) == 1
    assert len(finding.fix.intents[0].returns) == 2


def test_returning_is_right_where_the_framework_has_no_flag(lint):
    assert lint(refusing("agents", "return 'Error: a code has three letters.'"), select="error-as-success") == []


def test_failure_that_the_caller_raises_is_flagged(lint):
    helper = "def load(key):\n    if not key:\n        return {'error': 'The key is empty.'}\n    return {'id': key}"
    body = "found = load(key)\nif 'error' in found:\n    raise ToolError(found['error'])\nreturn found"

    assert lint(server(body, helpers=helper), select="error-as-success") == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("return traceback.format_exc()", ["warning"]),
        ("details = traceback.format_exc()\n    raise ToolError(f'Failed: {details}')", ["warning"]),
        ("return json.dumps({'error': str(error), 'trace': traceback.format_exc()})", ["note"]),
        ("return f'Refused with key {API_KEY}'", ["error"]),
        ("raise ToolError('Bad token ' + os.environ['SHOP_TOKEN'])", ["error"]),
        ("return {'error': str(error), 'env': dict(os.environ)}", ["error"]),
        ("logging.error(traceback.format_exc())\n    raise ToolError('The shop is closed.')", []),
        ("return f'Refused with key {API_KEY[:4]}...'", []),
        ("return f'Refused with key {vendor.mask(API_KEY)}'", []),
        ("return 'Set API_KEY and start the server again.'", []),
        ("return {'has_key': bool(API_KEY), 'next': vendor.page.next_page_token}", []),
    ],
)
def test_leaks(lint, answer, expected):
    source = server(guarded(answer), helpers="API_KEY = os.getenv('SHOP_API_KEY')")

    assert severities(lint(source, select="leaky-error")) == expected


def test_context_manager_that_converts_the_exception(lint):
    source = (
        FRAMEWORKS["mcp 2"]
        + """
from contextlib import contextmanager
EXPECTED = (ValueError, KeyError)

@contextmanager
def reported():
    try:
        yield
    except EXPECTED as error:
        raise Told(str(error))

@tool
def get_rate(code: str):
    with reported():
        if len(code) != 3:
            raise ValueError("A currency code has three letters.")
"""
    )

    assert lint(source, select="uninformative-error") == []


def test_empty_words_as_a_last_resort(lint):
    source = server("if not key:\n    raise ToolError(vendor.explain(key) or 'Unknown error')")

    assert lint(source, select="uninformative-error") == []


@pytest.mark.parametrize(
    ("name", "expected"), [("check_health", "note"), ("test_db_connection", "note"), ("check_balance", "warning")]
)
def test_failure_is_the_answer_of_a_health_check(lint, name, expected):
    source = server(guarded("return f'Error: {error}'"), name=name)

    assert severities(lint(source, select="error-as-success")) == [expected]


def test_error_of_a_library_may_be_caught_as_its_base(lint):
    source = (
        FRAMEWORKS["mcp 2"]
        + """
import vendor

@tool
def get_rate(code: str):
    try:
        if len(code) != 3:
            raise vendor.BadName("A currency code has three letters.")
    except vendor.Error as error:
        raise Told(str(error))
"""
    )

    assert lint(source, select="uninformative-error") == []


@pytest.mark.parametrize(("place", "expected"), [("params", ["warning"]), ("headers", [])])
def test_key_in_the_url_of_a_failed_request(lint, place, expected):
    body = f"""
        try:
            requests.get("https://shop.example", {place}={{"key": os.environ["SHOP_API_KEY"]}}).raise_for_status()
        except requests.HTTPError as error:
            raise ToolError(f"The shop refused: {{error}}")
    """

    assert severities(lint(server(body), select="leaky-error")) == expected


def test_returned_failure_is_advice_where_exceptions_end_the_run(lint):
    [finding] = lint(refusing("pydantic-ai", "return 'Error: a code has three letters.'"), select="error-as-success")

    assert (finding.severity, finding.fix) == ("note", None)


@pytest.mark.parametrize(
    "failure",
    [
        "return {'error': fault.text or 'failed', 'message': 'unknown'}",
        "raise ValueError(f\"Error: {fault['m'] if 'm' in fault else 'Unknown error'}\")",
    ],
)
def test_a_fallback_is_not_taken_for_the_whole_message(lint, failure):
    assert lint(server(f"fault = vendor.last_fault()\n{failure}"), select="uninformative-error") == []
