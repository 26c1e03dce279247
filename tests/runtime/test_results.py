import pytest

W, N = ["warning"], ["note"]
HELPERS = """
import boto3, psycopg2, sqlite3, uuid
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from mcp.server.fastmcp import Image
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel
class Line(BaseModel):
    count: int
class Order(BaseModel):
    placed: datetime
class Basket(BaseModel):
    lines: list[Line]
    note: str = ""
def plain(value):
    return value.isoformat() if isinstance(value, datetime) else value
def dates_only(value):
    if type(value) is datetime:
        return str(value)
    raise TypeError
def heading(name):
    return f"# {name}"
def with_length(name):
    return f"# {name}", 2
def line_of(row):
    if row is None:
        return None
    return Line(count=row.count)
"""
ROWS = "psycopg2.connect().cursor().fetchall()"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("json.dumps({'at': [datetime.now()]})", W),
        ("entry = {}\nentry['id'] = uuid.uuid4()\njson.dumps(entry)", W),
        ("json.dumps({'tags': set(name)})", W),
        ("json.dumps([Line(count=1)])", W),
        ("order = Order(placed=name)\njson.dumps(order.model_dump())", W),
        ("json.dumps(boto3.client('ec2').describe_volumes()['Volumes'])", N),
        ("json.dumps({'file': Path(name)})", W),
        (f"json.dumps({ROWS})", N),
        (f"rows = {ROWS}\njson.dumps([dict(zip('ab', row)) for row in rows])", N),
        ("json.dumps([os.path.abspath(Path(name)), Path(name).as_posix()])", []),
        (f"json.dumps({ROWS}, default=dates_only)", N),
        (f"json.dumps({ROWS}, default=str)", []),
        ("json.dumps(sqlite3.connect('x').cursor().fetchall())", []),
        ("json.dumps({'at': datetime.now().isoformat(), 'id': str(uuid.uuid4()), 'file': str(Path(name))})", []),
        ("json.dumps({'at': plain(datetime.now())})", []),
        ("entry = {'at': datetime.now()}\nentry['at'] = str(entry['at'])\njson.dumps(entry)", []),
        ("tags = set(name)\ntags = sorted(tags)\njson.dumps(tags)", []),
        ("json.dumps(Order(placed=datetime.now()).model_dump(mode='json'))", []),
        ("json.dumps(Basket(lines=[Line(count=1)]).model_dump())", []),
        ("try:\n    json.dumps(datetime.now())\nexcept TypeError:\n    pass", []),
    ],
)
def test_values_that_json_refuses(levels, body, expected):
    assert levels("unserializable-result", body, helpers=HELPERS) == expected


PHOTO = "encoded = base64.b64encode(Path('gate.png').read_bytes()).decode()\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (PHOTO + "return encoded", W),
        (PHOTO + "return json.dumps({'data': f'data:image/png;base64,{encoded}'})", W),
        (PHOTO + "return [TextContent(type='text', text=encoded)]", W),
        ("return base64.b64encode(Path(name).read_bytes()).decode()", N),
        ("if name == os.environ.get('INLINE'):\n    " + PHOTO + "    return encoded", N),
        ("image = requests.get('https://eye.example/scan.pdf').content\nreturn base64.b64encode(image).decode()", N),
        ("image = requests.get('https://eye.example/pdf/1.png').content\nreturn base64.b64encode(image).decode()", W),
        (PHOTO + "return Image(data=encoded)", []),
        (PHOTO + "return [{'type': 'image', 'data': encoded}]", []),
        (PHOTO + "return requests.post('https://eye.example', json={'image': encoded}).json()", []),
        (PHOTO + "return len(encoded)", []),
        ("image = name\nreturn base64.b64encode(image.encode()).decode()", []),
    ],
)
def test_base64_in_a_result(levels, body, expected):
    assert levels("binary-as-text", body, helpers=HELPERS) == expected


@pytest.mark.parametrize(
    ("annotation", "body", "expected"),
    [
        ("dict[str, Any]", "return f'No {name}'", W),
        ("dict[str, Any]", "return json.dumps({})", W),
        ("dict[str, Any]", "return heading(name)", W),
        ("str", "return {'error': name}", W),
        ("list[dict]", "return {'error': name}", W),
        ("list[str]", "return None", W),
        ("list[str]", "try:\n    return os.listdir()\nexcept OSError:\n    logging.exception('failed')", W),
        ("dict[str, str]", "return {'ok': False}", W),
        ("Basket", "return {'error': name}", W),
        ("Basket", "return {'lines': [], 'note': None}", W),
        ("list[dict[str, Any]]", "return [TextContent(type='text', text=name)]", W),
        ("Basket", "return {'lines': [{'count': 1}]}", []),
        ("Basket", "return Basket(lines=[])", []),
        ("Line", "return line_of(os.stat(name))", []),
        ("Line | None", "return None", []),
        ("dict[str, Any] | str", "return name + '!'", []),
        ("dict", "return 'no schema comes of a bare dict'", []),
        ("int", "return '5'", []),
        ("str", "text = Line(count=1).model_dump_json()\nif name:\n    text = Line().json()\nreturn text", []),
        ("str", "text, _ = with_length(name)\nreturn text", []),
        ("list[TextContent]", "return [TextContent(type='text', text=name)]", []),
        ("dict[str, Any]", "text = heading(name)\nreturn {'text': text}", []),
        ("dict[str, Any]", "return json.loads(heading(name))", []),
    ],
)
def test_results_against_the_output_schema(levels, annotation, body, expected):
    assert levels("output-mismatch", body, f"def act(name: str) -> {annotation}", HELPERS) == expected


def test_a_version_without_output_schemas_is_left_alone(levels):
    assert levels("output-mismatch", "return {}", "def act() -> str", files={"requirements.txt": "mcp==1.9.4"}) == []


@pytest.mark.parametrize(
    ("result", "count"),
    [
        ("[TextContent(type='text', text='1')]", 1),
        ("CallToolResult(content=[])", 1),
        ("{'total': 1}", 1),
        ("{'count': 1}", 0),
        ("[], {'count': 1}", 0),
        ("CallToolResult(content=[], isError=True)", 0),
    ],
)
def test_a_low_level_server_must_send_structured_content(lint, result, count):
    code = f"""
        from mcp.server import Server
        from mcp.types import CallToolResult, TextContent, Tool
        app = Server("shop")
        @app.list_tools()
        async def listed():
            schema = {{"type": "object", "properties": {{"count": {{"type": "integer"}}}}, "required": ["count"]}}
            return [Tool(name="count", inputSchema={{"type": "object"}}, outputSchema=schema)]
        @app.call_tool()
        async def call(name, arguments):
            return {result}
        """

    assert len(lint(code, "output-mismatch")) == count


ASKS = "reply = httpx.get('https://snow.example/', params=query)\nreply.raise_for_status()"
KEY = "query = {'api_key': os.environ['SNOW_API_KEY']}\n"


@pytest.mark.parametrize(
    ("body", "framework", "expected"),
    [
        (KEY + ASKS, "mcp 1", W),
        (KEY + ASKS, "fastmcp", W),
        ("query = {}\nquery['apikey'] = os.getenv('SNOW')\n" + ASKS, "mcp 1", W),
        (KEY + ASKS, "mcp 2", []),
        ("query = {'api_key': name}\n" + ASKS, "mcp 1", []),
        (
            KEY + f"try:\n    {ASKS.replace(chr(10), '; ')}\nexcept httpx.HTTPStatusError:\n    return 'down'",
            "mcp 1",
            [],
        ),
    ],
)
def test_an_uncaught_error_with_a_key_in_its_url(levels, body, framework, expected):
    assert levels("leaky-error", body, framework=framework) == expected


@pytest.mark.parametrize(("value", "expected"), [("error", ["warning"]), ("str(error)", []), ("error.errno", [])])
def test_an_exception_is_not_json(levels, value, expected):
    body = f"try:\n    return open(name).read()\nexcept OSError as error:\n    return json.dumps({{'error': {value}}})"

    assert levels("unserializable-result", body) == expected


@pytest.mark.parametrize(("kind", "expected"), [("image/jpeg", ["warning"]), ("text/plain", [])])
def test_a_media_type_shows_what_is_encoded(levels, kind, expected):
    body = f"return {{'data': base64.b64encode(vendor.grab(name)).decode(), 'type': '{kind}'}}"

    assert levels("binary-as-text", body, helpers="import vendor") == expected


RECEIPT = """
from typing import TypedDict
if sys.version_info >= (3, 11):
    from typing import NotRequired
else:
    from typing_extensions import NotRequired
class Receipt(TypedDict):
    total: int
    error: NotRequired[{}]
"""


@pytest.mark.parametrize(
    ("framework", "kind", "count"),
    [("mcp 1", "str", 1), ("mcp 1", "str | None", 0), ("mcp 2", "str", 0), ("fastmcp", "str", 0)],
)
def test_the_first_sdk_fills_an_optional_key_with_null(lint, source, framework, kind, count):
    code = source("return {'total': 1}", "def act() -> Receipt", RECEIPT.format(kind), framework=framework)
    findings = lint(code, "output-mismatch")

    assert len(findings) == count
    assert all("`error`, which the SDK fills with `null`" in it.message and "| None" in it.help for it in findings)


@pytest.mark.parametrize(
    ("annotation", "choice", "expected"),
    [
        ("list[dict]", "if isinstance(data, list): return [slim(it) for it in data]", []),
        ("list[dict]", "if type(data) in (list, tuple): return each(data)", []),
        ("list[dict]", "if not isinstance(data, dict): return data", []),
        ("str", "if isinstance(data, list): return [slim(it) for it in data]", W),
        ("list[dict]", "if isinstance(data, vendor.Missing): return []", W),
        ("list[dict]", "pass", W),
    ],
)
def test_a_helper_that_mirrors_the_type_of_its_input(levels, annotation, choice, expected):
    helpers = f"""
        def slim(row):
            return {{key: value for key, value in row.items() if value}}
        def each(rows):
            return [slim(row) for row in rows]
        def trimmed(data):
            {choice}
            return slim(data)
    """

    assert levels("output-mismatch", "return trimmed(vendor.load())", f"def act() -> {annotation}", helpers) == expected
