import pytest
from handlers import server

HELPERS = """
from enum import Enum
RATES = {"a": 1, "b": 2}
class Kind(str, Enum):
    A = "a"
    B = "b"
def check(value):
    if value not in ("a", "b"):
        raise ValueError(value)
"""


@pytest.fixture
def handler(tools):
    return lambda body, signature="key: str": tools(server(body, signature, helpers=HELPERS))["handle_order"].handler


@pytest.mark.parametrize(
    ("body", "closed"),
    [
        ("if key not in ('a', 'b'):\n    raise ValueError(key)", True),
        ("if not key in RATES:\n    return 'Error: use a or b'", True),
        ("if key and key not in ['a', 'b']:\n    raise ValueError(key)", True),
        ("if key != 'a' and key != 'b':\n    raise ValueError(key)", True),
        ("assert key in {'a', 'b'}", True),
        ("check(key)", True),
        ("return RATES[key]", True),
        ("return Kind(key)", True),
        ("rate = RATES.get(key)\nif rate is None:\n    raise ValueError(key)", True),
        ("if key == 'a':\n    x = 1\nelif key == 'b':\n    x = 2\nelse:\n    raise ValueError(key)", True),
        ("if key == 'a':\n    return 1\nif key == 'b':\n    return 2\nreturn f'Invalid key {key}'", True),
        ("match key:\n    case 'a' | 'b':\n        return 1\n    case _:\n        raise ValueError(key)", True),
        ("match key:\n    case 'a':\n        return 1\n    case 'b':\n        return 2\nreturn 3", False),
        ("if key == 'a':\n    x = 1\nelif key == 'b':\n    x = 2\nelse:\n    x = 3", False),
        ("return RATES.get(key, 0)", False),
        ("if key in ('b', 'a'):\n    check(key)\n    return 1\nreturn 0", False),
    ],
)
def test_choice(handler, body, closed):
    [choice] = handler(body).choices

    assert (choice.parameter, sorted(choice.values), choice.closed) == ("key", ["a", "b"], closed)


def test_folded_case(handler):
    [choice] = handler("check(key.lower())").choices

    assert choice.folds_case


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("if key in ('root', 'admin'):\n    raise ValueError(key)", id="denylist"),
        pytest.param("if 'a' in key or 'b' in key:\n    return 1", id="substring"),
        pytest.param("if key.split('.')[-1] not in ('png', 'jpg'):\n    raise ValueError(key)", id="part"),
        pytest.param("if key not in vendor.KINDS:\n    raise ValueError(key)", id="unknown list"),
        pytest.param("if key not in ['a', vendor.OTHER]:\n    raise ValueError(key)", id="unknown member"),
        pytest.param("if key == '':\n    return 1", id="empty"),
    ],
)
def test_no_choice(handler, body):
    assert handler(body).choices == ()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("setattr(vendor.load(key), field, value)", True),
        ("vendor.load(key)[field] = value", True),
        ("db.execute(f'UPDATE orders SET {field} = ? WHERE id = 1', (value,))", True),
        ("requests.patch('https://shop.example', json={field: value})", True),
        ("vendor.orders.update_one({'id': key}, {'$set': {field: value}})", True),
        ("headers = {}\nheaders[field] = value", False),
        ("db.execute(f'SELECT * FROM orders WHERE {field} = ?', (value,))", False),
        ("vendor.orders.find({field: value})", False),
        ("setattr(vendor.load(key), 'state', value)", False),
    ],
)
def test_field_write(handler, body, expected):
    writes = handler(body, "key: str, field: str, value: str").field_writes

    assert [write[:2] for write in writes] == ([("field", "value")] if expected else [])


@pytest.mark.parametrize(
    ("body", "values"),
    [
        pytest.param("if key in ['c', 'd']:\n    return vendor.draw(key)\ncheck(key)", "a b c d", id="then a helper"),
        pytest.param("if key == 'c':\n    vendor.draw(key)\nelse:\n    check(key)", "a b c", id="else a helper"),
        pytest.param(
            "if fast:\n    check(key)\nelif key not in ('c', 'd'):\n    raise ValueError(key)",
            "a b c d",
            id="each branch",
        ),
        pytest.param(
            "if fast:\n    check(key)\n    vendor.draw(key)\nelse:\n    check(key)\n    vendor.paint(key)",
            "a b",
            id="twice",
        ),
        pytest.param("if fast:\n    check(key)\n    vendor.draw(key)", "a b", id="unused elsewhere"),
        pytest.param("if key:\n    check(key)\nvendor.draw(key)", "a b", id="optional"),
        pytest.param("if fast:\n    vendor.count(key)\n    raise OSError\ncheck(key)", "a b", id="used in a failure"),
        pytest.param("vendor.count(key)\ncheck(key)", "a b", id="used before"),
        pytest.param("check(key)\nif key == 'z':\n    return 1", "a b", id="a branch that is never taken"),
        pytest.param("try:\n    Kind(key)\nexcept ValueError:\n    return 'Error: no'", "a b", id="reported"),
    ],
)
def test_closed_on_every_path(handler, body, values):
    [choice] = handler(body, "key: str, fast: bool").choices

    assert (" ".join(sorted(choice.values)), choice.closed) == (values, True)


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("if fast:\n    check(key)\nvendor.draw(key)", id="checked sometimes"),
        pytest.param("if fast:\n    return vendor.draw(key)\ncheck(key)", id="an early return"),
        pytest.param("if key.startswith('x-'):\n    return 1\ncheck(key)", id="a prefix"),
        pytest.param("if key in vendor.plugins():\n    return 1\ncheck(key)", id="an unknown list"),
        pytest.param("if fast and key not in RATES:\n    raise ValueError(key)", id="another condition"),
        pytest.param("if key not in RATES and not key.isdigit():\n    raise ValueError(key)", id="another form"),
        pytest.param("if key in RATES or fast:\n    return 1\nraise ValueError(key)", id="either"),
        pytest.param("try:\n    check(key)\nexcept ValueError:\n    pass", id="swallowed"),
        pytest.param("if key in RATES:\n    pass\nelse:\n    vendor.run('draw', [key])", id="special cases"),
    ],
)
def test_other_values_work_too(handler, body):
    [choice] = handler(body, "key: str, fast: bool").choices

    assert (choice.closed, choice.takes_others) == (False, True)


@pytest.mark.parametrize("call", ["TABLE[kind](key)", "TABLE.get(kind)(key=key)"])
def test_each_function_of_a_table_has_values_of_its_own(tools, call):
    helpers = "".join(
        f"def {name}(key):\n    if key == '{name}':\n        return 1\n    if key == 'list':\n        return 2\n"
        "    raise ValueError(key)\n"
        for name in ("rent", "buy")
    )
    source = server(f"return {call}", "kind: str, key: str", helpers=helpers + "TABLE = {'a': rent, 'b': buy}")
    [choice] = (each for each in tools(source)["handle_order"].handler.choices if each.parameter == "key")

    assert set(choice.values) == {"rent", "buy", "list"}


@pytest.mark.parametrize(
    "body",
    [
        "if not all(it.isalnum() or it in {'-', '_'} for it in key.strip()):\n    raise ValueError(key)",
        "for it in key:\n    if it not in ('a', 'b'):\n        raise ValueError(key)",
        "for it in key.lower():\n    check(it)",
        "for _, it in enumerate(key):\n    check(it.lower())",
        "for it in list(key):\n    check(it)",
        "return sum(RATES[it] for it in key)",
    ],
)
def test_characters_are_not_values(handler, body):
    assert handler(body).choices == ()


def test_a_loop_over_characters_leaves_the_values_known(handler):
    [choice] = handler("for it in key:\n    if it == '-':\n        print(1)\ncheck(key)").choices

    assert choice.values == ("a", "b")
