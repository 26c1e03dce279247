"""Ways of registering tools that only evaluation finds."""

import textwrap

import pytest

SERVER = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('desk')\n"
PAIR = "def book(room: str): ...\ndef cancel(number: int): ...\n"


def source(*parts):
    return "\n".join(textwrap.dedent(part) for part in parts)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("[mcp.add_tool(f) for f in (book, cancel)]", id="comprehension"),
        pytest.param("list(map(mcp.tool(), [book, cancel]))", id="map"),
        pytest.param(
            "for name, f in {'book': book, 'cancel': cancel}.items():\n    mcp.add_tool(f, name=name)", id="table"
        ),
        pytest.param("for name in 'book cancel'.split():\n    mcp.add_tool(globals()[name])", id="globals"),
        pytest.param(
            "import os\nif os.getenv('X') == '1':\n    mcp.add_tool(book)\nelse:\n    mcp.add_tool(cancel)",
            id="both-arms",
        ),
        pytest.param(
            "import sys\nmatch sys.argv[1]:\n    case 'a': mcp.add_tool(book)\n    case _: mcp.add_tool(cancel)",
            id="match",
        ),
        pytest.param("for _ in range(2):\n    mcp.add_tool(book)\n    mcp.add_tool(cancel)", id="twice"),
        pytest.param("def main():\n    mcp.add_tool(book)\n    mcp.add_tool(cancel)", id="entry-point"),
        pytest.param("if __name__ == '__main__':\n    mcp.add_tool(book)\n    mcp.add_tool(cancel)", id="script"),
        pytest.param(
            "def all_tools():\n    yield book\n    yield from [cancel]\nfor f in all_tools():\n    mcp.add_tool(f)",
            id="generator",
        ),
        pytest.param(
            """
            class Registry:
                def __init__(self):
                    self.entries = []
                def add(self, function):
                    self.entries.append(function)
                def __iter__(self):
                    return iter(self.entries)
            _shared = None
            def shared():
                global _shared
                if _shared is None:
                    _shared = Registry()
                return _shared
            shared().add(book)
            shared().add(cancel)
            for function in shared():
                mcp.tool()(function)
            """,
            id="singleton-registry",
        ),
        pytest.param(
            """
            from dataclasses import dataclass
            from typing import Callable
            @dataclass
            class Spec:
                function: Callable
                enabled: bool = True
            def spare(): ...
            for spec in [Spec(book), Spec(function=cancel), Spec(spare, False)]:
                if spec.enabled:
                    mcp.add_tool(spec.function)
            """,
            id="records",
        ),
        pytest.param(
            """
            import inspect
            class Desk:
                def tool_book(self, room: str): ...
                def tool_cancel(self, number: int): ...
                def helper(self): ...
            for name, method in inspect.getmembers(Desk(), inspect.ismethod):
                if name.startswith("tool_"):
                    mcp.add_tool(method, name=name.removeprefix("tool_"))
            """,
            id="member-scan",
        ),
        pytest.param(
            """
            class Command:
                known = []
                def __init_subclass__(cls):
                    Command.known.append(cls)
            class Book(Command):
                def run(self, room: str): ...
            class Cancel(Command):
                def run(self, number: int): ...
            for command in Command.known:
                mcp.add_tool(command().run, name=command.__name__.lower())
            """,
            id="subclass-hook",
        ),
        pytest.param(
            """
            import functools
            def run(database, room: str): ...
            for name in ("book", "cancel"):
                mcp.add_tool(functools.partial(run, None), name=name)
            """,
            id="partial",
        ),
        pytest.param(
            "def spare(): ...\nfor f in (book, cancel, spare):\n    mcp.add_tool(f)\nmcp.remove_tool('spare')",
            id="removed",
        ),
    ],
)
def test_finds_exactly_the_registered_functions(tools, code):
    assert sorted(tools(source(SERVER, PAIR, code))) == ["book", "cancel"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "pyproject.toml": "",
                "src/desk/__init__.py": "from .app import mcp as server",
                "src/desk/app.py": SERVER,
                "src/desk/rooms.py": "from desk import server as s\n@s.tool()\ndef book(room: str): ...",
            },
            id="src-layout-and-re-export",
        ),
        pytest.param(
            {
                "corp/desk/app.py": SERVER,
                "corp/desk/rooms.py": "from corp.desk.app import *\n@mcp.tool()\ndef book(): ...",
            },
            id="namespace-package-and-star",
        ),
        pytest.param(
            {"server.py": SERVER + "import rooms", "rooms.py": "from server import mcp\n@mcp.tool()\ndef book(): ..."},
            id="import-cycle",
        ),
        pytest.param({"mcp/server.py": SERVER + "@mcp.tool()\ndef book(): ..."}, id="folder-named-like-the-framework"),
        pytest.param(
            {
                "server.py": source(
                    SERVER,
                    """
                    import importlib, pkgutil, plugins
                    for found in pkgutil.iter_modules(plugins.__path__):
                        for function in importlib.import_module(f"plugins.{found.name}").EXPORTS:
                            mcp.add_tool(function)
                    """,
                ),
                "plugins/__init__.py": "",
                "plugins/rooms.py": "def book(): ...\nEXPORTS = [book]",
            },
            id="package-scan",
        ),
        pytest.param(
            {
                "core.py": SERVER + "def expose(function):\n    return mcp.tool()(function)",
                "rooms.py": "from core import expose\n@expose\ndef book(): ...",
            },
            id="own-decorator-in-a-file-that-nothing-imports",
        ),
        pytest.param(
            {"rooms.py": "def register(mcp):\n    @mcp.tool()\n    def book(): ..."}, id="caller-out-of-sight"
        ),
        pytest.param(
            {
                "rooms.py": """
                    from fastmcp import FastMCP
                    class Rooms:
                        def __init__(self, host: FastMCP):
                            host.tool(self.book)
                        def book(self): ...
                """
            },
            id="annotated-server",
        ),
        pytest.param(
            {
                "server.py": source(
                    SERVER,
                    """
                    def set_up(writable=False):
                        if not writable:
                            return
                        @mcp.tool()
                        def book(): ...
                    set_up()
                    """,
                )
            },
            id="off-by-default",
        ),
        pytest.param(
            {
                "server.py": """
                    from fastmcp import FastMCP
                    class Logged(FastMCP):
                        def tool(self, **options):
                            def register(function):
                                return super(Logged, self).tool(function, **options)
                            return register
                    @Logged("desk").tool(name="book")
                    def reserve(): ...
                """
            },
            id="server-subclass",
        ),
    ],
)
def test_follows_the_layout(tools, files):
    assert list(tools(files)) == ["book"]


def test_projects_in_one_repository_keep_their_own_modules(tools):
    files = {}
    for name in ("north", "south"):
        files[f"{name}/texts.py"] = f"NAME = 'book_{name}'"
        files[f"{name}/server.py"] = SERVER + "from texts import NAME\n@mcp.tool(name=NAME)\ndef book(): ..."

    assert sorted(tools(files)) == ["book_north", "book_south"]


def test_a_tool_behind_a_false_constant_is_not_registered(tools):
    assert tools(SERVER + "DEBUG = False\nif DEBUG:\n    @mcp.tool()\n    def dump(): ...") == {}


def test_namesakes_clash_only_if_both_are_registered(lint):
    one = "    @mcp.tool()\n    def book(): ...\n"

    assert lint(f"{SERVER}import os\nif os.getenv('X'):\n{one}else:\n{one}", select="duplicate-tool-name") == []
    assert len(lint(f"{SERVER}import os\nif os.getenv('X'):\n{one}{one}", select="duplicate-tool-name")) == 1


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import plugin\nmcp.add_tool(plugin.load())", "its function is only known at run time"),
        ("import plugin\nfor f in plugin.load():\n    mcp.tool()(f)", "its function is only known at run time"),
        ("import corp\n@corp.tool\ndef book(): ...", "`@corp.tool` belongs to no known framework"),
    ],
)
def test_notes_what_it_cannot_follow(lint, code, reason):
    [finding] = lint(SERVER + code, select="unresolved-tool")

    assert reason in finding.message


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("corp.agents.expose", "from corp.agents import expose\n@expose\ndef book(room: str): 'Book a room.'"),
        ("expose", "def expose(name): ...\n@expose('book')\ndef reserve(room: str): 'Book a room.'"),
        ("Hub.add", "from corp import Hub\ndef reserve(room: str): 'Book a room.'\nHub().add('book', reserve)"),
    ],
)
def test_in_house_frameworks(tools, setting, code):
    [tool] = tools(code, tool_decorators=[setting]).values()

    assert (tool.name, tool.description, tool.input_schema["required"]) == ("book", "Book a room.", ["room"])
