"""A failure is reported where it can be mended, once, and only if it reaches the model."""

import pytest
from handlers import PRELUDE, server, severities

RULES = "uninformative-error,error-as-success"
SOURCES = """
def quiet(key):
    try:
        return vendor.load(key)
    except Exception:
        return None

def wordy(key):
    try:
        return vendor.load(key)
    except Exception as error:
        return f"Error: {error}"
"""
ENCODER = """
def encode(value):
    try:
        if isinstance(value, str):
            return value
        return json.dumps(value)
    except TypeError as error:
        return json.dumps({"error": f"Cannot encode: {error}"})
"""
SHORTENER = """
def shorten(text):
    if len(text) > 500:
        return text[:500] + "… [truncated]"
    return text
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("found = quiet(key)\nif found is None:\n    found = vendor.slow(key)\nreturn found", []),
        ("found = quiet(key)\nreturn found if found else vendor.slow(key)", []),
        ("found = wordy(key)\nif found.startswith('Error'):\n    found = vendor.slow(key)\nreturn found", []),
        ("found = wordy(key)\nif not found:\n    found = vendor.slow(key)\nreturn found", ["error-as-success"]),
        ("found = quiet(key)\nif found is None:\n    found = quiet(key)\nreturn found", ["uninformative-error"]),
        ("found = quiet(key)\nif found is None:\n    logging.info('none')\nreturn found", ["uninformative-error"]),
        (
            "if key:\n    found = quiet(key)\nelse:\n    found = vendor.all()\n"
            "    if not found:\n        found = vendor.slow()\nreturn found",
            ["uninformative-error"],
        ),
        ("found = quiet(key)\nlogging.info('hit' if found else 'miss')\nreturn found", ["uninformative-error"]),
    ],
)
def test_a_fallback_answers_only_the_failure_that_it_tests_for(lint, body, expected):
    assert [finding.rule for finding in lint(server(body, helpers=SOURCES), select=RULES)] == expected


def test_a_failure_is_found_behind_an_encoder(lint):
    [finding] = lint(server("return encode(wordy(key))", helpers=SOURCES + ENCODER), select=RULES)

    assert '"Error: {}"' in finding.message
    assert finding.related == ()
    assert finding.fix is None


def test_an_encoders_last_resort_is_no_failure(lint):
    assert lint(server("return encode(vendor.load(key))", helpers=ENCODER), select=RULES) == []


@pytest.mark.parametrize(
    ("work", "given"), [("return json.loads(value)", "key"), ("vendor.save(value)\n        return value", "[key]")]
)
def test_a_helper_that_parses_an_argument_or_acts_can_fail(lint, work, given):
    helper = f"def handle(value):\n    try:\n        {work}\n    except Exception as e:\n        return f'Error: {{e}}'"

    assert severities(lint(server(f"return handle({given})", helpers=helper), select=RULES)) == ["warning"]


@pytest.mark.parametrize(
    "answer", ["shorten(f'Error: {error}')", "{'error': shorten(str(error))}", "shorten(str(error))"]
)
def test_a_shortener_is_neither_quoted_nor_blamed(lint, answer):
    source = server(
        f"try:\n    return vendor.load(key)\nexcept Exception as error:\n    return {answer}", helpers=SHORTENER
    )

    [finding] = lint(source, select=RULES)

    assert "truncated" not in finding.message
    assert finding.span.line == len(source.splitlines())


def test_a_shared_helper_gives_one_finding_whatever_its_words(lint):
    helper = (
        "def fail(act, error):\n    if vendor.is_busy(error):\n        return f'Error: too busy to {act}'\n"
        "    return f'Failed to {act}: {error}'\n"
    )
    tool = (
        "@mcp.tool()\ndef {0}_order(key: str):\n    try:\n        return vendor.{0}(key)\n"
        "    except Exception as error:\n        return fail('{0}', error)\n"
    )

    [finding] = lint(PRELUDE + helper + tool.format("load") + tool.format("save"), select="error-as-success")

    assert sorted(finding.tools) == ["load_order", "save_order"]


@pytest.mark.parametrize(
    ("call", "message", "expected"),
    [
        ("vendor.request(key)", "Failed to create the order", "note"),
        ("quiet(key)", "Failed to create the order", "note"),
        ("vendor.request(key)", "Error", "warning"),
    ],
)
def test_naming_what_failed_is_better_than_nothing(lint, call, message, expected):
    body = f"reply = {call}\nif not reply:\n    raise ValueError({message!r})\nreturn 'Done.'"

    assert severities(lint(server(body, name="create_order", helpers=SOURCES), select=RULES)) == [expected]


@pytest.mark.parametrize(("text", "expected"), [("❌ Cancelled.", "note"), ("❌ Something went wrong.", "warning")])
def test_a_cross_mark_is_not_always_a_failure(lint, text, expected):
    body = f"try:\n    return vendor.load()\nexcept Exception:\n    return {text!r}"
    assert severities(lint(server(body), select="error-as-success")) == [expected]


def test_secrets_in_one_url_are_one_finding_at_the_request(lint):
    body = """
        query = {"key": os.environ["SHOP_API_KEY"], "token": os.environ["SHOP_TOKEN"]}
        try:
            requests.get("https://shop.example", params=query).raise_for_status()
        except requests.HTTPError as error:
            raise ToolError(f"The shop refused: {error}")
    """
    source = server(body)

    [finding] = lint(source, select="leaky-error")

    assert "requests.get" in source.splitlines()[finding.span.line - 1]
    assert "status code" in finding.help


def test_the_traceback_of_the_models_own_code_is_its_answer(lint):
    source = server("try:\n    exec(key)\nexcept Exception:\n    return traceback.format_exc()")

    assert severities(lint(source, select="leaky-error")) == ["note"]


def test_a_failure_is_found_behind_a_result_class(lint):
    helpers = """
        def load(key):
            try:
                return {"rows": vendor.load(key)}
            except Exception as error:
                return {"error": str(error)}
    """
    source = server("fields = load(key)\nreturn vendor.Orders(**fields)", helpers=helpers)

    [finding] = lint(source, select=RULES)

    assert "str(error)" in source.splitlines()[finding.span.line - 1]


def test_the_rows_of_any_query_are_reported_and_not_those_of_a_special_case(lint):
    body = "rows = db.execute(key)\nif key.startswith('SHOW'):\n    return rows.fetchall()\nreturn rows.fetchall()"
    source = server(body)

    [finding] = lint(source, select="unbounded-result")

    assert finding.span.line == len(source.splitlines())
    assert "fetchmany" in finding.help


def test_a_helper_that_appends_a_notice_is_not_blamed(lint):
    helper = """
def with_notice(result):
    try:
        notice = vendor.news()
    except Exception:
        return result
    return result + notice if notice else result
"""
    source = server("return with_notice(wordy(key))", helpers=SOURCES + helper)

    [finding] = lint(source, select=RULES)

    assert "Error: {error}" in source.splitlines()[finding.span.line - 1]


def test_a_helper_that_raises_the_failure_has_handled_it(lint):
    helper = (
        "def checked(result):\n    if result.startswith('Error'):\n        raise ToolError(result)\n    return result"
    )

    assert lint(server("return checked(wordy(key))", helpers=SOURCES + helper), select=RULES) == []


def test_a_strange_reply_is_all_that_a_tool_can_tell(lint):
    source = server("if not isinstance(vendor.load(key), dict):\n    raise ToolError('Unexpected response format')")

    assert lint(source, select=RULES) == []


def test_the_lost_cause_is_named_where_the_words_sound_fine(lint):
    source = server(
        "try:\n    return vendor.load(key)\nexcept Exception:\n    raise ToolError(f'Item {key} not found')"
    )

    [finding] = lint(source, select=RULES)

    assert "answers any exception" in finding.message


def test_a_result_class_picks_its_fields_from_a_response(lint):
    helpers = "def load():\n    return requests.get('https://shop.example').json()"

    assert lint(server("return vendor.Order(**load())", helpers=helpers), select="unbounded-result") == []
