"""A `return` becomes a `raise` only if every caller in the project hands the result on."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from fixing import dedented

from schemalint.cli.group import schemalint as command

STORE = dedented("""
    def look_up(n):
        if n < 0:
            return "Error: there is no such order"
        return "Shipped"


    class Shelf:
        def count(self, n):
            if n < 0:
                return "Error: there is no such shelf"
            return "Three"
    """)
SERVER = dedented("""
    from mcp.server.mcpserver import MCPServer

    from shop import store

    mcp = MCPServer("shop")


    @mcp.tool()
    def get_order(n: int) -> str:
        return store.look_up(n)


    @mcp.tool()
    def count_stock(n: int) -> str:
        return store.Shelf().count(n)
    """)


def check(*options):
    selection = ["--select", "error-as-success", "--min-severity", "note"]
    return CliRunner().invoke(command, ["check", *selection, *options], catch_exceptions=False)


@pytest.fixture
def still_returned(project):
    """The failures that `--fix` leaves, in a project with one more file."""

    def fix(other, name="shop/report.py"):
        files = {"shop/__init__.py": "", "shop/store.py": STORE, "shop/server.py": SERVER, name: other}
        project({"pyproject.toml": "", **files})
        offered = check("--format", "json").stdout.count("ToolError(")
        check("--fix", "--unsafe-fixes", "shop/server.py", "shop/store.py")
        store = Path("shop/store.py").read_text()
        left = [word for word in ("order", "shelf") if f'return "Error: there is no such {word}"' in store]
        assert offered == store.count("raise ToolError") == 2 - len(left)
        return left

    return fix


@pytest.mark.parametrize(
    "other",
    [
        "from shop.store import look_up\nprint(look_up(1))",
        "from .store import (\n    look_up as find,\n)\nprint(find(1))",
        "from shop.store import *\nprint(look_up(1))",
        "import shop.store\nprint(shop.store.look_up(1))",
        "from . import store as orders\nprint(orders.look_up(1))",
        "from shop import store\nasync def show():\n    print(await asyncio.to_thread(store.look_up, 1))",
        "from shop import store\ndef first():\n    return store.look_up(1)\nprint(first())",
        "from shop import store\ndef first():\n    text = store.look_up(1)\n    close()\n    return text",
        "from shop.server import get_order\nprint(get_order(1))",
    ],
)
def test_a_caller_that_reads_the_result_keeps_the_return(still_returned, other):
    assert still_returned(other) == ["order"]


def test_so_does_the_caller_of_a_method(still_returned):
    assert still_returned("from shop.store import Shelf\nshelf = Shelf()\nprint(shelf.count(1))") == ["shelf"]


@pytest.mark.parametrize(
    "other",
    [
        "from dns import look_up\nprint(look_up(1), [].count(1))",
        "import dns\nprint(dns.look_up(1))",
        "class Report:\n    def show(self):\n        print(self.store.look_up(1))",
        "from shop.store import look_up\nregister(look_up)",
        "from shop import store\ndef look_up():\n    text = store.look_up(1)\n    return text",
    ],
)
def test_namesakes_and_callers_that_hand_the_result_on_do_not(still_returned, other):
    assert still_returned(other) == []


def test_nor_do_tests(still_returned):
    assert still_returned("from shop.store import look_up\nassert 'Error' in look_up(-1)", "tests/test_store.py") == []


def test_a_handler_in_another_file_lets_the_error_through(still_returned):
    source = """
        from shop import store


        def first():
            try:
                return store.look_up(1)
            {}except Exception:
                return None
        """

    assert still_returned(dedented(source.format(""))) == []
    fixed = Path("shop/report.py").read_text()
    assert " import ToolError\n" in fixed
    assert fixed.endswith(dedented(source.format("except ToolError:\n                raise\n            ")))


WRAPPER = """
    from functools import wraps
    @wraps(function)
    def wrapper(*args):
        try:
            {}
        except Exception:
            raise RuntimeError(explain())
    return wrapper
"""
PLAIN = "def guarded(function):" + WRAPPER
FACTORY = "def guarded(explain):\n  def decorate(function):" + WRAPPER + "  return decorate\n"


@pytest.fixture
def decorated(project):
    """The tool and its decorator after `--fix`."""

    def fix(heading, decorator, guards):
        tool = f"@mcp.tool()\n@{decorator}\n{STORE.partition('class')[0]}"
        server = f"from fastmcp import FastMCP\n{heading}\nmcp = FastMCP('shop')\n{tool}"
        project({"pyproject.toml": "", "shop/__init__.py": "", "shop/guards.py": guards, "shop/server.py": server})
        check("--fix", "--unsafe-fixes")
        return Path("shop/server.py").read_text() + Path("shop/guards.py").read_text()

    return fix


@pytest.mark.parametrize(
    ("heading", "decorator", "guards"),
    [
        pytest.param(PLAIN, "guarded", "", id="same file"),
        pytest.param("from shop.guards import guarded", "guarded", PLAIN, id="imported"),
        pytest.param("from .guards import guarded as safe", "safe", PLAIN, id="renamed"),
        pytest.param("from shop import guards", "guards.guarded(str)", FACTORY, id="factory"),
    ],
)
def test_a_decorator_lets_the_error_through(decorated, heading, decorator, guards):
    fixed = decorated(heading.format("return function(*args)"), decorator, guards.format("return function(*args)"))

    assert 'raise ToolError("Error: there is no such order")' in fixed
    assert "except ToolError:\n            raise\n        except Exception:" in fixed


def test_a_decorator_that_reads_the_result_keeps_the_return(decorated):
    guards = PLAIN.format("text = function(*args)\n            audit(text)\n            return text")

    assert "ToolError" not in decorated("from shop.guards import guarded", "guarded", guards)


def test_a_namesake_of_a_decorator_is_left_alone(decorated):
    fixed = decorated("from vendor import guarded", "guarded", PLAIN.format("return function(*args)"))

    assert "except ToolError" not in fixed
