"""The model may be told of a parameter in many ways, and not every name in a text is one to call."""

import handlers
import pytest
from definitions import severities, tool, tool_list

MODELS = """
from pydantic import BaseModel, Field
class Parcel(BaseModel):
    grams: int = Field(description="With the box.")
"""
UNSENT = "mcp.tool(description='Ship it.')"


def check(lint, rule, signature="key: str", body="return vendor.send(locals())", **more):
    return lint(handlers.server(body, signature, "send_parcel", **more), rule)


@pytest.mark.parametrize("annotation", ["Parcel", "Parcel | None", "list[Parcel]"])
def test_described_fields_describe_their_object(lint, annotation):
    assert not check(lint, "missing-parameter-description", f"parcel: {annotation}", helpers=MODELS)


@pytest.mark.parametrize(
    "doc", ["Set the status, e.g., 'sent'.", "Set status to 'sent'.", "Set a status such as sent."]
)
def test_example_values_describe_a_parameter(lint, doc):
    assert not check(lint, "missing-parameter-description", "status: str", doc=doc)


@pytest.mark.parametrize(
    ("text", "level"), [("Folder that holds the labels.", "note"), ("Relative to the depot's share.", "warning")]
)
def test_an_unsent_text_for_a_plain_name_must_be_specific(lint, text, level):
    doc = f"Ship it.\n\nArgs:\n    input_dir: {text}"
    found = check(lint, "missing-parameter-description", "input_dir: str", doc=doc, decorator=UNSENT)

    assert severities(found) == [level]


@pytest.mark.parametrize(
    ("doc", "levels"),
    [
        ("Ship it.\n\nParameters:\n\nkey - Which one:\n- mine: Only yours\n- null: All", []),
        ("Ship it.\n\nParameters:\n- key: Which one\n- owner: Whose", ["warning"]),
        ("Ship it. Takes the gRPC tool input.", []),
        ("Ship it. Use the macOS tool first.", []),
        ("Ship what was produced by the pack_box tool.", ["note"]),
        ("Ship it. Use the pack_box tool first.", ["warning"]),
        ("Ship it. Use the getBox tool first.", ["warning"]),
    ],
)
def test_a_stale_name_is_one_to_call_or_to_pass(lint, doc, levels):
    assert severities(check(lint, "stale-reference", doc=doc)) == levels


@pytest.mark.parametrize(("annotation", "levels"), [("dict", []), ("str", ["warning"])])
def test_an_argument_may_be_a_key_of_an_open_object(lint, annotation, levels):
    found = check(lint, "stale-reference", f"options: {annotation}", doc="Ship it. Pick the `depot` argument by zone.")

    assert severities(found) == levels


@pytest.mark.parametrize(
    ("count", "doc", "levels"),
    [
        (3, "Ship it.", ["warning"]),
        (30, "Ship it.", ["note"]),
        (3, "Ship it. Call list_zones to see the available zones.", ["note"]),
        (3, "Ship it. Call list_depots to see the available depots.", ["warning"]),
        (3, "Ship it.\n\nArgs:\n    zone: Where to (e.g. 'z1/44').", []),
        (3, "Ship it.\n\nArgs:\n    zone: Where to (e.g. 'north').", ["note"]),
    ],
)
def test_a_table_is_not_always_an_enum(lint, count, doc, levels):
    table = {f"z{number}": number for number in range(count)}

    assert severities(check(lint, "free-string-enum", "zone: str", f"return {table}[zone]", doc=doc)) == levels


@pytest.mark.parametrize(("annotation", "level"), [("dict", "note"), ("list[dict]", "warning")])
def test_keys_of_items_are_not_those_of_an_object(lint, annotation, level):
    body = "if isinstance(marks, list):\n    return [(mark['ink'], mark['side']) for mark in marks]\nreturn marks"

    assert severities(check(lint, "untyped-parameter", f"marks: {annotation}", body)) == [level]


@pytest.mark.parametrize(
    ("signature", "level"),
    [("query", "note"), ("entries", "warning"), ("to: str, by='air'", "note"), ("to: str, kilos=1.5", "warning")],
)
def test_an_annotation_is_missed_where_the_type_is_open_or_misstated(lint, signature, level):
    assert severities(check(lint, "untyped-parameter", signature)) == [level]


@pytest.mark.parametrize(("condition", "level"), [("os.getenv('LABELS')", "note"), ("True", "warning")])
def test_tools_behind_a_flag_do_not_break_the_default_budget(lint, condition, level):
    extra = f"if {condition}:\n    mcp.add_tool(send_parcel, name='print_label', description={'word ' * 30_000!r})\n"

    assert severities(lint(handlers.server("return 1", name="send_parcel") + extra, "token-budget")) == [level, "note"]


@pytest.mark.parametrize(
    ("line", "levels"),
    [
        ("    distance, height, depth: In centimetres.", []),
        ("- `distance`/`height`/`depth` (int) - In centimetres.", []),
        ("    distance, height and depth: In centimetres.", []),
        ("    height, depth: In centimetres.", ["warning"]),
        ("    distance, height, depth:", ["warning"]),
    ],
)
def test_parameters_may_share_an_entry(lint, line, levels):
    signature, doc = "distance: int, height: int, depth: int", f"Ship it.\n\nArgs:\n{line}"

    assert severities(check(lint, "missing-parameter-description", signature, doc=doc)) == levels


@pytest.mark.parametrize(
    ("doc", "count"),
    [
        ("Invoke the find_routes agent to plan a trip.", 0),
        ("Invoke the find_depots agent to plan a trip.", 1),
        ("Plan a trip. Call find_routes first.", 1),
    ],
)
def test_a_tool_may_name_the_agent_that_it_wraps(lint, doc, count):
    assert len(lint(tool_list(tool("invoke_find_routes_agent", doc)), "stale-reference")) == count


@pytest.mark.parametrize(
    ("addition", "levels"),
    [
        ("Enhanced: a slower, costlier engine copes with handwriting, torn paper, stains and dim photographs.", []),
        ("Enhanced version.", ["note"]),
    ],
)
def test_a_version_may_say_what_sets_it_apart(lint, addition, levels):
    shared = (
        "Read the label of a parcel and return sender, recipient, street, town, postcode, country, weight, carrier, "
        "service, barcode, customs value, currency, insurance, depot, route and date."
    )
    tools = tool_list(tool("read_label", shared), tool("read_label_enhanced", f"{shared}\n\n{addition}"))

    assert severities(lint(tools, "ambiguous-tools")) == levels


def test_a_schema_that_the_decorator_does_not_take_is_the_fault(lint):
    decorator = "mcp.tool(input_schema={'properties': {'width': {'description': 'In cm.'}}})"
    source = handlers.server("return width", "width: int", decorator=decorator)

    [finding] = lint(source, "handler-mismatch")
    assert finding.message.endswith("`input_schema=`, for which the mcp SDK raises `TypeError`")
    assert not lint(source, "missing-parameter-description")


@pytest.mark.parametrize(
    ("doc", "levels"),
    [
        ("Ship it. Set the `depot_id` parameter first.", ["warning"]),
        ("Ship it. Returns an id for tracking it with the `parcel_id` parameter.", ["note"]),
        ("Ship it.\n\nArgs:\n    **extras (dict): Further options.", []),
        ("Ship it.\n\nArgs:\n    **extras**: Further options.", ["warning"]),
    ],
)
def test_a_stale_parameter_is_a_warning_where_it_is_asked_for(lint, doc, levels):
    assert severities(check(lint, "stale-reference", "zone: str", doc=doc)) == levels


def test_a_name_without_its_tool_suffix_is_a_note(lint):
    source = handlers.server("return key", name="find_orders_tool", doc="Find orders, as in find_orders('A1').")

    assert severities(lint(source, "stale-reference")) == ["note"]


@pytest.mark.parametrize(("annotation", "level"), [("int", "note"), ("str", "warning")])
def test_a_month_as_a_number_needs_no_text(lint, annotation, level):
    doc = "List them.\n\nArgs:\n    month: In MM format, 01-12."
    source = handlers.server("return month", f"month: {annotation}", decorator="mcp.tool(description='List.')", doc=doc)

    assert severities(lint(source, "missing-parameter-description")) == [level]
