import pytest
from definitions import server, severities, string, tool, tool_list


@pytest.mark.parametrize(
    "name",
    [
        "get_data",
        "info",
        "update",
        "getStatus",
        "do_action",
        "run_task",
        "tool2",
        "analysis",
        "ingest_data",
        "get_by_id",
        "get_recent",
        "fetch_data_tool",
        "purge",
        "demo",
        "verwerfen",
        "API-fetch-results",
        "daten_holen",
        "holeDaten",
        "verarbeiten",
        "aktion_ausfuehren",
    ],
)
def test_a_name_without_an_object_is_vague(lint, name):
    assert severities(lint(tool_list(tool(name)), "vague-name")) == ["warning"]


@pytest.mark.parametrize("name", ["search", "quick_search", "get_config", "update_record"])
def test_conventional_and_broad_names_are_notes(lint, name):
    assert severities(lint(tool_list(tool(name)), "vague-name")) == ["note"]


@pytest.mark.parametrize(
    "name",
    [
        "get_invoice_data",
        "screenshot",
        "set_date",
        "generate_id",
        "build_status",
        "get_api_status",
        "get_weather_tool",
        "run_tests",
        "get_post",
        "add_one",
        "rechnung_holen",
        "obtener_factura",
        "查询天气",
        "поиск",
    ],
)
def test_a_name_with_an_object_is_accepted(lint, name):
    assert lint(tool_list(tool(name)), "vague-name") == []


@pytest.mark.parametrize(
    ("name", "expected"), [("example_tool", ["warning"]), ("testFunction", ["warning"]), ("test_connection", [])]
)
def test_a_name_from_a_template(lint, name, expected):
    assert severities(lint(tool_list(tool(name)), "vague-name")) == expected


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": "number"}, []),
        ({"title": "A"}, []),
        ({"type": "array", "items": {"type": "integer"}}, []),
        (string(), ["warning"]),
        ({"type": "array", "items": string()}, ["warning"]),
    ],
)
def test_add_is_clear_only_for_numbers(lint, schema, expected):
    assert severities(lint(tool_list(tool("add", a=schema)), "vague-name")) == expected


@pytest.mark.parametrize(
    ("definition", "suggestion"),
    [
        (tool("getStatus", "Get the current espresso machine status."), "getEspressoMachineStatus"),
        (tool("process", "Converts a scanned invoice to text."), "convert_scanned_invoice"),
        (tool("update", "", order_id=string()), "update_order"),
        (tool("get_data", "Gets data.", type=string(enum=["invoices", "tickets"])), "get_invoices"),
        (tool("process", "Ships the order and emails the tracking number."), "ship_order"),
        (tool("do_stuff", "This tool is used to cancel an unpaid invoice."), "cancel_unpaid_invoice"),
        (tool("handleRequest", "Use this to escalate a support ticket."), "escalateSupportTicket"),
        (tool("info", "Current weather for a city."), "get_weather"),
        (tool("tool1", "Returns a forecast for the city."), "get_forecast"),
        (tool("verarbeiten", "Storniert einen Auftrag."), "auftrag_stornieren"),
        (tool("delete", "Delete a playlist for good."), "delete_playlist"),
    ],
)
def test_a_better_name_is_drawn_from_the_tool(lint, definition, suggestion):
    [finding] = lint(tool_list(definition), "vague-name")

    assert f"`{suggestion}`" in finding.help


@pytest.mark.parametrize(
    "definitions",
    [
        [tool("get_data", "Gets data.")],
        [tool("unsubscribe", "Unsubscribe and close a subscription.", subscription_id=string())],
        [tool("stop", "Stop a process in the scheduler.")],
        [tool("task", "Track background jobs.")],
        [tool("handle", "Make calls with custom parameters.")],
        [tool("send", "Close the socket after writing.")],
        [tool("count", "Count the number of documents.")],
        [tool("download", "Video downloader")],
        [tool("upload", "Make a POST request to the service.")],
        [tool("export_data", "Export query results to CSV.")],
        [tool("list", "", user_id=string())],
        [tool("get_data", "Get the orders placed by anyone.")],
        [tool("delete", "Delete a playlist."), tool("delete_playlist")],
    ],
)
def test_no_name_is_suggested_in_doubt(lint, definitions):
    [finding] = lint(tool_list(*definitions), "vague-name")

    assert finding.help == "name the action and its object"


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("rename_data", "Rename a data label at an address.", None),
        ("update_data", "Update the data of a customer.", "warning"),
        ("get_data", "Get data rows from the warehouse.", "warning"),
        ("process_data", "Process data files.", "warning"),
    ],
)
def test_a_name_may_shorten_a_term_of_the_product(lint, name, text, severity):
    assert severities(lint(tool_list(tool(name, text)), "vague-name")) == ([severity] if severity else [])


def test_a_bare_verb_among_a_products_commands_is_a_note(lint):
    tools = map(tool, ["get", "hset", "hget", "lpush", "sadd", "xrange"])

    assert severities(lint(tool_list(*tools), "vague-name")) == ["note"]


def test_a_name_that_says_that_the_tool_is_generic_is_accepted(lint):
    shell = "def {}(command: str):\n    import os\n    os.system(command)"

    assert lint(tool_list(tool("call_api")), "vague-name") == []
    assert lint(server(shell.format("run")), "vague-name") == []
    assert severities(lint(server(shell.format("get_data")), "vague-name")) == ["warning"]


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("object_type", "List stored routines (procedures/functions) by type.", "note"),
        ("items", "Gives the number of items in a list.", "note"),
        ("type", "List the stored procedures.", "warning"),
    ],
)
def test_a_vague_parameter_that_the_description_speaks_of(lint, name, text, severity):
    definition = tool("list_routines", text, **{name: string()})

    assert severities(lint(tool_list(definition), "vague-parameter-name")) == [severity]


@pytest.mark.parametrize(("second", "count"), [("2.0", 0), ("1.0", 1)])
def test_versions_of_one_tool_are_no_duplicates(lint, second, count):
    source = f"""
        from fastmcp import FastMCP

        mcp = FastMCP("shop")

        @mcp.tool(version="1.0")
        def find_order(number: int): ...

        @mcp.tool(version="{second}")
        def find_order(number: str): ...
    """

    assert len(lint(source, "duplicate-tool-name")) == count


def test_two_clear_names_may_share_a_text_that_is_true_of_both(lint):
    tools = (tool(name, "Get a patch and its release notes.") for name in ("get_host_patch", "get_cluster_patch"))

    assert severities(lint(tool_list(*tools), "ambiguous-tools")) == ["note"]


def test_a_name_that_is_no_word_is_explained_by_any_mention(lint):
    definition = tool("run_report", "Bind optional params by name with {name} placeholders.", params=string())

    assert lint(tool_list(definition), "vague-parameter-name") == []


def test_vague_parameters_are_one_finding(lint):
    definition = tool("find_orders", type=string(), filter=string(), customer_id=string())
    [finding] = lint(tool_list(definition), "vague-parameter-name")

    assert (finding.parameters, finding.severity) == (("type", "filter"), "warning")


@pytest.mark.parametrize(
    "definition",
    [
        pytest.param(tool("find_orders", type=string("The sales channel.")), id="described"),
        pytest.param(tool("find_orders", type=string(enum=["web", "phone"])), id="enum"),
        pytest.param(tool("find_orders", "Search.\n\nArgs:\n    type: The channel.", type=string()), id="entry"),
        pytest.param(tool("find_orders", "Pass the channel as `type`.", type=string()), id="prose"),
        pytest.param(tool("find_orders", data={"type": "object", "properties": {"id": string()}}), id="fields"),
        pytest.param(tool("find_orders", detailed={"type": "boolean"}, x={"type": "number"}), id="clear"),
    ],
)
def test_an_explained_parameter_may_have_any_name(lint, definition):
    assert lint(tool_list(definition), "vague-parameter-name") == []


def test_the_value_beside_a_key_is_a_note(lint):
    definition = tool("create_secret", key=string(), value=string())

    assert severities(lint(tool_list(definition), "vague-parameter-name")) == ["note"]


def test_a_vague_parameter_that_needs_an_enum_gives_one_warning(lint):
    findings = lint(tool_list(tool("find_orders", mode=string(default="asc"))), min_severity="warning")

    assert [finding.rule for finding in findings] == ["free-string-enum"]


def test_namesakes_are_reported_once_at_the_second(lint):
    tools = [tool("find_order", "By number."), tool("find_order", "By customer."), tool("find_order", "By day.")]
    [finding] = lint(tool_list(*tools), "naming")

    assert (finding.rule, finding.severity) == ("duplicate-tool-name", "error")
    assert finding.related[0].span.line < finding.span.line < finding.related[1].span.line


def test_a_repeated_definition_is_a_warning(lint):
    assert severities(lint(tool_list(tool("find_order"), tool("find_order")), "naming")) == ["warning"]


def test_two_servers_may_share_a_name(lint):
    [content] = tool_list(tool("find_order")).values()

    assert lint({"one.json": content, "other.json": content}, "duplicate-tool-name") == []


def test_python_functions_with_one_tool_name_are_duplicates(lint):
    source = server("def find_order(number: int): ...", "def find_order(email: str): ...")

    assert severities(lint(source, "duplicate-tool-name")) == ["error"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("get_order", "Return an order."), ("delete_order", "Returns the order")),
        (("get_order", "Return an order with its lines."), ("fetch_order", "Fetch one order and its lines.")),
        (("search_docs", "Search the manual by keyword."), ("search_docs_v2", "Search the whole manual by keyword.")),
        (("order_delete", ""), ("removeOrder", "")),
        (("kunde_holen", "Liefert einen Kunden samt Anschrift."), ("kunde_abrufen", "Holt Kunden samt Anschrift.")),
    ],
)
def test_neighbours_that_read_alike_are_ambiguous(lint, one, other):
    [finding] = lint(tool_list(tool(*one), tool(*other)), "ambiguous-tools")

    assert set(finding.tools) == {one[0], other[0]}
    assert finding.severity == ("warning" if "the same description" in finding.message else "note")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("get_order", "Return an order."), ("get_orders", "Return all orders.")),
        (("km_to_miles", "Convert km to miles."), ("miles_to_km", "Convert miles to km.")),
        (("sha1", "Hash a text with SHA1."), ("sha256", "Hash a text with SHA256.")),
        (("get_order", "From the cache, may be stale."), ("fetch_order", "Ask the warehouse directly; slow.")),
        (("get_order", "Return an order."), ("fetch_order", "Return an order. Old name of get_order.")),
        (("get_order", "TODO"), ("cancel_order", "TODO")),
        (("get_order", ""), ("cancel_order", "")),
    ],
)
def test_neighbours_that_differ_are_accepted(lint, one, other):
    assert lint(tool_list(tool(*one), tool(*other)), "ambiguous-tools") == []


def test_an_alias_with_a_prefix_is_a_note(lint):
    assert severities(lint(tool_list(tool("get_order"), tool("shop_get_order")), "ambiguous-tools")) == ["note"]


def test_a_heading_shared_by_clear_names_is_one_note(lint):
    tools = [tool(name, "Part of the billing module.") for name in ("get_order", "pay_invoice", "list_refunds")]

    assert severities(lint(tool_list(*tools), "ambiguous-tools")) == ["note"]


@pytest.mark.parametrize(("text", "expected"), [("The products on sale.", ["warning"]), ("Each item on sale.", [])])
def test_a_stand_in_is_vague_where_the_description_has_a_better_word(lint, text, expected):
    assert severities(lint(tool_list(tool("list_items", text)), "vague-name")) == expected
