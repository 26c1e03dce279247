import os

import pytest

import schemalint
from schemalint.engine.rebaselining import update_baselines
from schemalint.engine.request import Request
from schemalint.engine.run import run

SERVER = '''
from mcp.server.fastmcp import FastMCP
from shop_core import store

mcp = FastMCP("shop")

@mcp.tool()
def find_orders(email: str) -> list:
    """Find the orders of the customer with this email address."""
    return store.orders_of(email)
'''
STORE = """
import sqlite3

def orders_of(email):
    return sqlite3.connect("shop.db").execute(f"SELECT id FROM orders WHERE email = '{email}'").fetchmany(9)
"""
OWN_TOOL = '''
from mcp.server.fastmcp import FastMCP

core = FastMCP("core")

@core.tool()
def count_orders() -> int:
    """Count the orders that are open."""
    return 1
'''
STORE_PATH = "libs/core/src/shop_core/store.py"
MONOREPO = {
    ".git/HEAD": "",
    "apps/shop/pyproject.toml": '[project]\nname = "shop"\ndependencies = ["Shop_Core>=1"]',
    "apps/shop/server.py": SERVER,
    "libs/core/pyproject.toml": '[project]\nname = "shop-core"',
    "libs/core/src/shop_core/__init__.py": "",
    STORE_PATH: STORE,
}


def injections(*paths, cache=False):
    report = run(Request(paths or (".",), cache=cache))
    assert report.problems == ()
    return [(os.path.relpath(it.span.path), it.tools) for it in report.findings if it.rule == "sql-injection"]


@pytest.mark.parametrize("named", [".", "apps/shop", "apps/shop/server.py", "libs/core", STORE_PATH])
def test_follows_a_call_into_a_package_of_the_same_repository(project, named):
    project(MONOREPO)

    assert injections(named) == [(STORE_PATH, ("find_orders",))]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({"apps/shop/pyproject.toml": "", "apps/shop/requirements.txt": "-e ../../libs/core"}, id="path"),
        pytest.param(
            {"apps/shop/pyproject.toml": 'dependencies = ["x @ file:///${PROJECT_ROOT}/../../libs/core"]'}, id="url"
        ),
        pytest.param({"libs/core/pyproject.toml": '[tool.poetry]\nname = "shop.core"'}, id="poetry"),
        pytest.param({"libs/core/pyproject.toml": b'\xef\xbb\xbf[project]\r\nname = "shop-core"\r\n'}, id="mark"),
        pytest.param({"libs/core/src/shop_core/__init__.py": None}, id="namespace-package"),
        pytest.param({".git/HEAD": None, "pyproject.toml": ""}, id="no-repository"),
        pytest.param({"template/pyproject.toml": "[{{ name }}", "template/a.py": ""}, id="beside-a-template"),
        pytest.param(
            {
                "apps/shop/pyproject.toml": '[project]\nname = "shop"\ndependencies = ["middle"]',
                "libs/middle/pyproject.toml": '[project]\nname = "middle"\ndependencies = ["shop-core", "shop"]',
                "libs/middle/middle.py": "",
            },
            id="indirect-and-circular",
        ),
    ],
)
def test_however_the_need_is_declared(project, changes):
    project({name: content for name, content in {**MONOREPO, **changes}.items() if content is not None})

    assert injections(STORE_PATH) == [(STORE_PATH, ("find_orders",))]


def test_a_package_that_is_not_declared_is_taken_for_an_installed_one(project):
    project({**MONOREPO, "apps/shop/pyproject.toml": '[project]\nname = "shop"'})

    assert injections() == []


def test_a_file_that_no_tool_reaches_reports_nothing(project):
    project({**MONOREPO, "libs/core/src/shop_core/other.py": "LIMIT = 1"})

    assert injections("libs/core/src/shop_core/other.py") == []


def test_the_cache_sees_an_edit_to_the_other_package(project):
    project({**MONOREPO, STORE_PATH: "def orders_of(email): ..."})
    assert injections(cache=True) == []

    project({STORE_PATH: STORE})

    assert injections(cache=True) == [(STORE_PATH, ("find_orders",))]


def test_each_tool_and_file_counts_once(project):
    registration = "\nmcp.add_tool(store.orders_of)\n"
    root = project({**MONOREPO, STORE_PATH: STORE + OWN_TOOL, "apps/shop/server.py": SERVER + registration})

    report = schemalint.check(root)

    assert sorted(rated.tool.name for rated in report.tools) == ["count_orders", "find_orders", "orders_of"]
    assert sorted(tool.name for tool in schemalint.load_tools(root)) == ["count_orders", "find_orders", "orders_of"]
    assert report.files_read == 3


def test_a_suppression_in_the_other_package_counts_and_is_not_called_unused(lint):
    suppressed = STORE.replace(
        "    return", "    # schemalint: ignore[sql-injection] the address is checked\n    return"
    )

    assert lint({**MONOREPO, STORE_PATH: suppressed}, select="sql-injection,unused-suppression") == []


@pytest.mark.parametrize(
    ("baseline", "named", "is_dropped"),
    [
        pytest.param("apps/shop/known.json", "apps/shop", True, id="the project's own"),
        pytest.param("apps/shop/known.json", "apps/shop/other.py", False, id="a part of the project"),
        pytest.param("known.json", "apps/shop", False, id="shared with other projects"),
        pytest.param("known.json", ".", True, id="shared, and all are checked"),
    ],
)
def test_a_baseline_drops_what_was_mended_in_another_package(project, baseline, named, is_dropped):
    root = project({**MONOREPO, "apps/shop/other.py": ""})
    update_baselines(Request(overrides={"baseline": baseline}))
    project({STORE_PATH: "def orders_of(email):\n    return []"})

    update_baselines(Request((named,), {"baseline": baseline}))

    assert ("sql-injection" not in (root / baseline).read_text()) == is_dropped
