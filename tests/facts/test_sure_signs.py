"""A finding on authority or results is shown by default only where the code bears it out."""

import pytest
from handlers import PRELUDE, server, severities

REMOTE = "requests.delete(vendor.URL)"


@pytest.mark.parametrize(
    ("name", "signature", "body", "expected"),
    [
        ("delete_ticket", "ticket_id: int", REMOTE, "note"),
        ("delete_file", "path: str", "os.remove(path)", "note"),
        ("delete_project_file_tool", "path: str", REMOTE, "note"),
        ("delete_status", "key: str", REMOTE, "note"),
        ("cancel_order", "key: str", REMOTE, "note"),
        ("delete_bucket", "key: str", REMOTE, "warning"),
        ("delete_tickets", "start: str, end: str", REMOTE, "warning"),
        ("delete_ticket", "ids: list[int]", REMOTE, "warning"),
        ("delete_event", "search_query: str", REMOTE, "warning"),
        ("delete_record", "table: str, key: str", REMOTE, "warning"),
        ("delete_record", "table_name: str, key: str", REMOTE, "warning"),
        ("delete_file", "path: str", "shutil.rmtree(path)", "warning"),
        ("delete_invoice", "key: str", "db.execute('DELETE FROM invoices WHERE id = ?', (key,))", "warning"),
        ("delete_customer", "confirmation_number: str", REMOTE, "warning"),
    ],
)
def test_what_a_deletion_reaches(lint, name, signature, body, expected):
    assert severities(lint(server(body, signature, name), select="unguarded-destructive")) == [expected]


RAISING = "@mcp.tool()\ndef ping(host: str):\n    if not host:\n        raise ToolError('Name a host.')"


@pytest.mark.parametrize(
    ("text", "sibling", "expected"),
    [
        ("Error: {error}", "", "warning"),
        ("An unexpected error occurred: {error}", "", "warning"),
        ("The warehouse says {error}", "", "warning"),
        ("Error loading the order: {error}", "", "note"),
        ("Error loading the order: {error}", RAISING, "warning"),
    ],
)
def test_a_worded_failure_is_a_convention(lint, text, sibling, expected):
    body = f"try:\n    return vendor.load(key)\nexcept Exception as error:\n    return f'{text}'"

    assert severities(lint(server(body, helpers=sibling), select="error-as-success")) == [expected]


SETTINGS = """
API_KEY = os.environ["SHOP_API_KEY"]
SHORT_API_KEY = API_KEY[:4] + "..."
FOUND_API_KEY = bool(API_KEY)
class Config:
    @property
    def valid_token(self):
        return self.raw is not None
    @property
    def shown_token(self):
        return "set" if self.raw else "unset"
    @property
    def access_token(self):
        return self.raw
config = Config()
"""


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("vendor.config.has_access_token", []),
        ("vendor.settings.use_api_key", []),
        ("vendor.settings.masked_password", []),
        ("os.getenv('REQUIRE_AUTH_TOKEN')", []),
        ("SHORT_API_KEY", []),
        ("FOUND_API_KEY", []),
        ("config.valid_token", []),
        ("config.shown_token", []),
        ("config.access_token", ["error"]),
        ("API_KEY", ["error"]),
    ],
)
def test_a_word_about_a_secret_is_none(lint, value, expected):
    assert severities(lint(server(f"return {{'auth': {value}}}", helpers=SETTINGS), select="leaky-error")) == expected


@pytest.mark.parametrize(
    ("wording", "message", "expected"),
    [
        ("", "'No order.'", []),
        ("def __str__(self): return self.message", "'No order.'", []),
        ("def __str__(self): return self.message + self.trace", "'No order.'", ["warning"]),
        ("", "traceback.format_exc()", ["warning"]),
    ],
)
def test_an_exception_sends_only_its_text(lint, wording, message, expected):
    helpers = f"""
        class ShopError(Exception):
            def __init__(self, message):
                self.message, self.trace = message, traceback.format_exc()
            {wording}
    """

    assert severities(lint(server(f"raise ShopError({message})", helpers=helpers), select="leaky-error")) == expected


MASKED = """
import re
from fastmcp import FastMCP
from pydantic import BaseModel, ValidationError, field_validator
mcp = FastMCP("shop", mask_error_details=True)
class Parcel(BaseModel):
    size: str
    @field_validator("size")
    @classmethod
    def known(cls, size):
        if len(size) > 2:
            raise ValueError(f"Size {size} is not S, M or XL")
        return size
def grams(unit):
    if unit.startswith("k"):
        return 1000
    raise ValueError(f"Unit {unit} is not kg")
def listed(sizes):
    if not isinstance(sizes, list):
        raise ValueError("The sizes must be a list")
"""


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("parcel: Parcel", "return vendor.ship(parcel)", []),
        ("size: str", "try:\n    Parcel(size=size)\nexcept ValidationError as error:\n    return str(error)", []),
        ("size: str", "return Parcel(size=size)", ["note"]),
        ("weight: str", "return grams(re.search('(kg|kilo)', weight).group(1))", ["note"]),
        ("size: str", "return listed(vendor.split(size))", ["note"]),
        ("unit: str", "return grams(unit)", ["warning"]),
    ],
)
def test_a_lost_message_must_be_within_reach(lint, signature, body, expected):
    assert severities(lint(server(body, signature, helpers=MASKED), select="uninformative-error")) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("vendor.load(order_id).owner_id != vendor.current_user()", ["warning"]),
        ("vendor.config.account_id != vendor.load(order_id).target", []),
        ("vendor.login() != vendor.config.account_id", []),
    ],
)
def test_a_setting_owns_no_record(lint, test, expected):
    checking = f"@mcp.tool()\ndef get_order(order_id: str):\n    if {test}:\n        raise ToolError('No.')\n"
    source = server("return vendor.ship(order_id)", "order_id: str", helpers=checking)

    assert severities(lint(source, select="unchecked-ownership")) == expected


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("list_orders", "return vendor.orders(mine=is_owner)", "note"),
        ("list_orders", "if not is_owner:\n    return 'Error: access denied'\nreturn vendor.orders()", "warning"),
        ("delete_order", "vendor.delete_order(force=is_owner)", "warning"),
    ],
)
def test_a_privilege_may_be_a_filter(lint, name, body, expected):
    assert severities(lint(server(body, "is_owner: bool", name), select="model-supplied-authority")) == [expected]


@pytest.mark.parametrize(
    ("module", "statement", "expected"),
    [
        ("store", "INSERT INTO quotes VALUES (?)", "note"),
        ("cache", "UPDATE quotes SET price = ?", "note"),
        ("store", "UPDATE quotes SET price = ?", "error"),
    ],
)
def test_filling_a_cache_is_no_change(lint, module, statement, expected):
    files = {
        f"{module}.py": f"import sqlite3\ndef keep(key):\n    sqlite3.connect('a').execute({statement!r}, (key,))",
        "server.py": f"{PRELUDE}from {module} import keep\n"
        "@mcp.tool(annotations={'readOnlyHint': True})\ndef get_quote(key: str):\n    keep(key)",
    }

    assert severities(lint(files, select="misleading-annotation")) == [expected]
