"""What the framework validates, and which code belongs to which tool."""

import pytest

LISTING = """
from mcp.server import Server
from mcp.types import Tool

server = Server("low")

class Names(str, Enum):
    LIST = "list"
    READ = "read"

@server.list_tools()
async def list_tools():
    schema = {"type": "object", "properties": {"x": {"type": "string"}, "n": {"type": "integer"}}}
    return [Tool(name=name, description="", inputSchema=schema) for name in ("list", "read")]

def do_list(arguments):
    os.system("ls " + arguments["x"])

def do_read(arguments):
    open(ROOT / arguments.get("x"))

class Lister:
    name = "list"
    def run(self, arguments):
        do_list(arguments)

class Reader:
    name = "read"
    def run(self, arguments):
        do_read(arguments)

OBJECTS = [Lister(), Reader()]
TABLE = {Names.LIST: do_list, Names.READ: do_read}
SPECS = {"L": {"name": "list", "run": do_list}, "R": {"name": "read", "run": do_read}}
"""


@pytest.mark.parametrize(
    "body",
    [
        "if name == 'list': do_list(arguments)\n    elif name == 'read': do_read(arguments)",
        "if name == Names.LIST: return do_list(arguments)\n    do_read(arguments)",
        "if name != Names.LIST.value: do_read(arguments)\n    else: do_list(arguments)",
        "if name in ('list', 'ls'): do_list(arguments)\n    if name.startswith('re'): do_read(arguments)",
        "match name:\n        case Names.LIST: do_list(arguments)\n        case 'read' | 'cat': do_read(arguments)",
        "match Names(name):\n        case Names.LIST: do_list(arguments)\n        case _: do_read(arguments)",
        "TABLE[name](arguments or {})",
        "handler = TABLE.get(name)\n    if handler is None: raise ValueError\n    handler(dict(arguments))",
        "{'list': lambda: do_list(arguments), 'read': lambda: do_read(arguments)}[name]()",
        "globals()[f'do_{name}'](arguments)",
        "for one in OBJECTS:\n        if one.name == name: return one.run(arguments)",
        "next(one for one in OBJECTS if one.name == name).run(arguments)",
        "{one.name: one for one in OBJECTS}[name].run(arguments)",
        "next(filter(lambda one: one.name == name, OBJECTS)).run(arguments)",
        "for key, spec in SPECS.items():\n        if spec['name'] == name: break\n    SPECS[key]['run'](arguments)",
        "for key in SPECS:\n        if SPECS[key]['name'] == name: return SPECS[key]['run'](arguments)",
        "{spec['name']: spec for key, spec in SPECS.items()}[name]['run'](arguments)",
        "start, _, end = name.partition('s')\n    (do_list if end == 't' else do_read)(arguments)",
        "(do_list if name.split('i', 1)[0] == 'l' else do_read)(arguments)",
        "dict(zip(['list', 'read'], [do_list, do_read]))[name](arguments)",
        "dict([('list', do_list), ('read', do_read)])[name](arguments)",
        "dict((one.name, one.run) for one in OBJECTS)[name](arguments)",
        "for key, run in zip(('list', 'read'), (do_list, do_read)):\n        if key == name: run(arguments)",
        "[do_list, do_read][['list', 'read'].index(name)](arguments)",
        "OBJECTS[[one.name for one in OBJECTS].index(name)].run(arguments)",
        "for at, one in enumerate(OBJECTS):\n        if one.name == name: return OBJECTS[at].run(arguments)",
        "for one in reversed(OBJECTS):\n        if one.name == name: return one.run(arguments)",
        "dict(zip(['list', *'abcdefgh', 'read'], [do_list, *'abcdefgh', do_read]))[name](arguments)",
        "for one in [*OBJECTS]:\n        if one.name == name: return one.run(arguments)",
        "[one for one in OBJECTS if one.name == name][0].run(arguments)",
        "{**TABLE}[name](arguments)",
        "for one in list(OBJECTS) + []:\n        if one.name == name: return one.run(arguments)",
    ],
)
def test_each_tool_of_a_dispatcher_has_its_own_branch(sinks, body):
    findings = sinks(f"{LISTING}\n@server.call_tool()\nasync def call(name, arguments):\n    {body}")

    assert [(it.rule, it.tools, it.parameters) for it in findings] == [
        ("shell-injection", ("list",), ("x",)),
        ("path-traversal", ("read",), ("x",)),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "sorted(OBJECTS, key=str)[0].run(arguments)",
        "list(reversed(OBJECTS))[0].run(arguments)",
        "for at, one in enumerate(OBJECTS, len(name)):\n        if one.name == name: OBJECTS[at].run(arguments)",
        "OBJECTS[[os.name, 'list', 'read'].index(name)].run(arguments)",
    ],
)
def test_a_position_that_is_not_known_may_pick_any_handler(sinks, body):
    findings = sinks(f"{LISTING}\n@server.call_tool()\nasync def call(name, arguments):\n    {body}\n")

    assert ("path-traversal", True) in [(it.rule, "list" in it.tools) for it in findings]


def test_a_handler_is_found_by_the_name_in_its_definition(sinks):
    findings = sinks(f"""{LISTING.replace("@server.list_tools()", "")}
SCHEMA = {{"type": "object", "properties": {{"x": {{"type": "string"}}}}}}
PAIRS = [(Tool(name="list", inputSchema=SCHEMA), do_list), (Tool(name="read", inputSchema=SCHEMA), do_read)]

@server.list_tools()
async def listed():
    return [tool for tool, _ in PAIRS]

@server.call_tool()
async def call(name, arguments):
    for tool, run in PAIRS:
        if tool.name == name:
            return run(arguments)
""")

    assert [(it.rule, it.tools) for it in findings] == [("shell-injection", ("list",)), ("path-traversal", ("read",))]


@pytest.mark.parametrize(("options", "parameters"), [("", ["extra"]), ("validate_input=False", ["n", "extra"])])
def test_a_type_guards_only_where_it_is_validated(sinks, options, parameters):
    handler = "async def call(name, arguments):\n    os.system(f\"head -n {arguments['n']} {arguments['extra']}\")"
    [finding] = sinks(f"{LISTING}\n@server.call_tool({options})\n{handler}")

    assert list(finding.parameters) == parameters


def test_a_model_built_in_the_handler_validates(as_marked):
    as_marked(f"""{LISTING}
class Input(BaseModel):
    n: int
    x: str

@server.call_tool(validate_input=False)
async def call(name, arguments):
    os.system(f"head -n {{Input(**arguments).n}}")
    os.system(f"head -n {{Input.model_validate(arguments).n}}")
    os.system(f"head {{Input(**arguments).x}}")  # shell
""")


def test_a_framework_that_checks_nothing(as_marked):
    as_marked("""
        from llama_index.core.tools import FunctionTool

        def tool(n: int, kind: Literal["a", "b"]):
            os.system(f"head -n {n}")  # shell
            os.system(f"head {kind}")  # shell

        FunctionTool.from_defaults(tool)
    """)


def test_schema_types_and_patterns(as_marked):
    as_marked("""
        def named(value):
            if not value.isidentifier():
                raise ValueError
            return value

        @mcp.tool()
        def tool(
            numbers: list[int],
            optional: int | None,
            mixed: int | str,
            key: uuid.UUID,
            anchored: Annotated[str, Field(pattern="^[a-z]+$")],
            loose: Annotated[str, Field(pattern="[a-z]+")],
            checked: Annotated[str, AfterValidator(named)],
            path: Path,
        ):
            os.system(f"ls {numbers} {optional} {key} {anchored} {checked}")
            os.system(f"ls {mixed}")  # shell
            os.system(f"ls {loose}")  # shell
            path.open()  # path by design
    """)


def test_validators_guard_their_own_fields(as_marked):
    [finding] = as_marked("""
        class Inner(BaseModel):
            column: str

            @model_validator(mode="after")
            def known(self):
                if self.column not in ALLOWED:
                    raise ValueError
                return self

        class Query(BaseModel):
            table: str
            order: str
            inner: list[Inner]

            @field_validator("table")
            @classmethod
            def known(cls, value):
                if value not in ALLOWED:
                    raise ValueError
                return value

            @field_validator("order")
            @classmethod
            def tidy(cls, value):
                return value.strip()

            def statement(self):
                return f"SELECT {self.inner[0].column} FROM {self.table} ORDER BY {self.order}"

        @mcp.tool()
        def tool(query: Query):
            db.execute(query.statement())  # sql
    """)

    assert finding.parameters == ("query/order",)


def test_other_ways_of_passing_arguments(as_marked):
    as_marked("""
        import claude_agent_sdk
        from agents import FunctionTool
        from langchain_core.tools import BaseTool
        from pydantic_ai import Agent

        class Input(BaseModel):
            x: str
            n: int

        class Lister(BaseTool):
            name: str = "lister"
            description: str = "List."
            args_schema: type[BaseModel] = Input

            def _run(self, x, n):
                os.system(f"ls {n}")
                os.system(f"ls {x}")  # shell

        @Agent("model").tool_plain
        def flattened(given: Input):
            os.system(f"ls {given.n}")
            os.system(f"ls {given.x}")  # shell

        @claude_agent_sdk.tool("mapped", "List.", {"x": str})
        async def mapped(args):
            os.system(f"ls {args['x']}")  # shell

        async def invoke(ctx, text):
            os.system(f"ls {json.loads(text)['x']}")  # shell
            os.system(f"ls {Input.model_validate_json(text).n}")

        FunctionTool("raw", "List.", Input.model_json_schema(), invoke)
    """)
