import pytest
from handlers import listed, server, severities


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return db.execute('SELECT * FROM orders').fetchall()", ["warning"]),
        ("return [dict(row) for row in db.execute('SELECT * FROM orders')]", ["warning"]),
        ("cursor = db.cursor()\ncursor.execute('SELECT * FROM orders')\nreturn str(cursor.fetchall())", ["warning"]),
        ("return json.dumps(db.execute(key).fetchall())", ["warning"]),
        ("return Path(key).read_text()", ["note"]),
        ("with open(key) as file:\n    return file.read()", ["note"]),
        ("return requests.get(key).text", ["warning"]),
        ("return db.execute('SELECT * FROM orders WHERE buyer = ?', (key,)).fetchall()", ["note"]),
        ("return requests.get('https://shop.example', params={'q': key}).json()", ["note"]),
        ("return db.execute('SELECT * FROM orders LIMIT 20').fetchall()", []),
        ("return db.execute('SELECT * FROM orders').fetchall()[:20]", []),
        ("return db.execute('SELECT * FROM orders').fetchmany(20)", []),
        ("return db.execute('SELECT * FROM orders').fetchone()", []),
        ("return len(db.execute('SELECT * FROM orders').fetchall())", []),
        ("return db.execute('SELECT count(*) FROM orders').fetchall()", []),
        ("return db.execute('SELECT name FROM sqlite_master').fetchall()", []),
        ("return open(key).read(4000)", []),
        ("return requests.get(key).text[:4000]", []),
        ("text = requests.get(key).text\nif len(text) > 4000:\n    text = text[:4000]\nreturn text", []),
        ("return requests.get(key).status_code", []),
        ("return requests.get(key).json()['total']", []),
    ],
)
def test_unbounded_in_code(lint, body, expected):
    assert severities(lint(server(body), select="unbounded-result")) == expected


def test_paging_parameter_is_a_bound(lint):
    source = server("return Path(key).read_text()", "key: str, max_length: int = 100")

    assert lint(source, select="unbounded-result") == []


@pytest.mark.parametrize(
    ("name", "description", "properties", "expected"),
    [
        ("list_orders", "List the orders.", None, ["note"]),
        ("getAllInvoices", "Invoices of the year.", None, ["note"]),
        ("rechnungen_auflisten", "Listet die Rechnungen.", None, ["note"]),
        ("read_log", "Returns the entire log.", None, ["note"]),
        ("list_orders", "List the orders.", {"pageSize": {"type": "integer"}}, []),
        ("list_orders", "List up to 50 orders.", None, []),
        ("rechnungen_auflisten", "Listet die zehn neuesten Rechnungen.", None, []),
        ("list_currencies", "List the currencies.", None, []),
        ("get_order_status", "Tell where an order is.", None, []),
        ("create_list", "Start a list.", None, []),
    ],
)
def test_unbounded_by_definition(lint, name, description, properties, expected):
    assert severities(lint(listed(name, description, properties), select="unbounded-result")) == expected


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("return {'id': key, 'total': 3}", 1),
        ("return json.dumps({'id': key, 'total': 3})", 1),
        ("return f'Order {key}'", 0),
        ("if not key:\n    return {'error': 'The key is empty.'}\nreturn 'Done.'", 0),
        ("return [TextContent(type='text', text=key)]", 0),
    ],
)
def test_structure_without_a_schema(lint, body, count):
    assert len(lint(server(body), select="missing-output-schema")) == count


def test_declared_output_schema(lint):
    files = listed("get_order", "Returns JSON with the total.", outputSchema={"type": "object"})

    assert lint(files, select="missing-output-schema") == []


@pytest.mark.parametrize(("query", "count"), [("select(vendor.Order)", 1), ("select(vendor.Order).limit(20)", 0)])
def test_whole_table_through_an_object_mapper(lint, query, count):
    imports = "from sqlalchemy import select\nfrom sqlalchemy.orm import Session"
    source = server(f"return [order.id for order in Session().scalars({query}).all()]", helpers=imports)

    assert len(lint(source, select="unbounded-result")) == count
