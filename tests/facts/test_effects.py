from pathlib import Path

import pytest
from handlers import server

STATE = """
ORDERS, _cache, _sessions = {}, {}, {}
LOG, QUEUE = [], []
def refresh_cache(key):
    db.execute("DELETE FROM prices WHERE id = ?", (key,))
"""


@pytest.fixture
def handler(tools):
    return lambda body, **parts: tools(server(body, **parts))["handle_order"].handler


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db.execute('DELETE FROM orders WHERE id = ?', (key,))", {"delete"}),
        ("db.cursor().execute('drop table if exists orders')", {"delete"}),
        ("db.execute('UPDATE orders SET paid = 1 WHERE id = ?', (key,))", {"write"}),
        ("db.execute('SELECT * FROM orders WHERE id = ?', (key,))", {"read"}),
        ("db.execute(key)", {"execute"}),
        ("os.remove(key)", {"delete"}),
        ("(Path('/srv') / key).unlink()", {"delete"}),
        ("open(key, 'w').write('x')", {"write"}),
        ("open(key).read()", {"read"}),
        ("subprocess.run(['ls', key])", {"execute"}),
        ("requests.get('https://shop.example', params={'q': key})", {"network"}),
        ("httpx.Client().delete(f'https://shop.example/{key}')", {"network", "delete"}),
        ("requests.request('PUT', 'https://shop.example', json=key)", {"network", "write"}),
        ("smtplib.SMTP('mail').sendmail('a', key, 'hello')", {"send"}),
        ("stripe.Refund.create(charge=key)", {"pay"}),
        ("del ORDERS[key]", {"delete"}),
        ("ORDERS.pop(key)", {"delete"}),
        ("QUEUE.append(key)", {"write"}),
        ("db.execute('DELETE FROM tasks WHERE id = ?', (key,))", {"delete"}),
        pytest.param("del _sessions[key]", set(), id="private plumbing"),
        pytest.param("refresh_cache(key)", set(), id="bookkeeping helper"),
        pytest.param("open(key, 'w').write('x')\nos.remove(key + '.old')", {"write"}, id="replaced file"),
        ("order = ORDERS[key]\norder['state'] = 'paid'", {"write"}),
        pytest.param("requests.post('https://shop.example', json=key)", {"network"}, id="post may search"),
        pytest.param("vendor.Client().delete_order(key)", set(), id="only a name"),
        pytest.param("_cache[key] = 1", set(), id="cache"),
        pytest.param("LOG.append(key)", set(), id="log"),
        pytest.param("found = {}\nfound[key] = 1\nfound.pop(key)", set(), id="local"),
        pytest.param("db.execute('INSERT INTO audit_log VALUES (?)', (key,))", set(), id="audit table"),
        pytest.param("db.execute('CREATE TABLE IF NOT EXISTS orders (id)')", set(), id="set-up"),
        pytest.param("try:\n    vendor.go()\nfinally:\n    os.remove(key)", set(), id="clean-up"),
        pytest.param("tmp_path = key + '.part'\nos.remove(tmp_path)", set(), id="temporary file"),
    ],
)
def test_certain_effects(handler, body, expected):
    assert {effect.kind for effect in handler(body, helpers=STATE).effects if effect.certain} == expected


def test_effect_in_a_helper_names_its_statement_and_arguments(handler):
    helper = "def drop(number):\n    db.execute('DELETE FROM orders WHERE id = ?', (number,))"

    [effect] = handler("drop(key)", helpers=helper).effects

    assert (effect.what, effect.parameters) == ("DELETE FROM orders", ("key",))


def test_unknown_method_suggests_an_effect(handler):
    [effect] = handler("vendor.Client().delete_order(key)").effects

    assert (effect.kind, effect.certain) == ("delete", False)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return requests.get(key).text", True),
        ("return vendor.parse(open(key).read())", True),
        ("requests.get(key)\nreturn f'Fetched {key}.'", False),
        ("return key.upper()", False),
    ],
)
def test_outside_text(handler, body, expected):
    assert handler(body).returns_outside_text is expected


def test_the_files_whose_functions_run(tools):
    helpers = "from stock import count\nfrom prices import RATE"
    files = {"stock.py": "def count(key):\n    return len(key)\n", "prices.py": "RATE = 2\n"}
    found = tools({"shop.py": server("return count(key) * RATE", helpers=helpers), **files})

    assert {Path(path).name for path in found["handle_order"].handler.entered} == {"shop.py", "stock.py"}
