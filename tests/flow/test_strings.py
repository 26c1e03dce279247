"""Every way of building a string, and of carrying an argument in a container."""

import pytest

CARRIED = [
    'q = f"SELECT * FROM t WHERE a = {x!r}"',
    'q = "SELECT * FROM t WHERE a = " + x.strip().upper()[:20]',
    'q = "SELECT %s FROM t LIMIT %d" % (x, n)',
    'q = "SELECT %(c)s FROM t" % {"c": x}',
    'q = "SELECT {0} FROM {t}".format("a", t=x)',
    'q = "SELECT {c} FROM t".format(**{"c": x})',
    'q = "SELECT {c} FROM t".format_map(table)',
    'q = "SELECT {x} FROM t".format(**locals())',
    'q = "SELECT COL FROM t".replace("COL", x)',
    'q = re.sub("COL", x, "SELECT COL FROM t")',
    'q = string.Template("SELECT $c FROM t").substitute(c=x)',
    'q = " ".join(["SELECT", x, "FROM t"])',
    'q = "SELECT " + ",".join(map(str, items)) + " FROM t"',
    'q = "SELECT " + ",".join(f"t.{c}" for c in sorted(set(items)))',
    'q = "UPDATE t SET " + ",".join(f"{k} = ?" for k in table)',
    'q = "UPDATE t SET " + ",".join([f"a = {v}" for v in table.values()])',
    'q = "SELECT 1"\nfor i, c in enumerate(items):\n    q += f", {c}"',
    'q = "SELECT 1"\nfor a, b in zip(items, "abc"):\n    q = q + a',
    'parts = ["SELECT"]\nparts.extend([x])\nq = " ".join(parts)',
    'parts = ["SELECT"]\nparts.insert(1, x)\nq = " ".join(parts)',
    'd = {}\nd["k"] = x\nq = "SELECT " + d["k"]',
    'd = {}\nd[x] = 1\nq = "SELECT " + ",".join(d.keys())',
    'd = dict(k=x)\nq = "SELECT " + d.get("k", "a")',
    'd = {"k": "a"}\nd.update(table)\nq = "SELECT " + d["k"]',
    'd = {"k": "a"} | table\nq = "SELECT " + d["k"]',
    'd = {}\nd.setdefault("k", []).append(x)\nq = "SELECT " + d["k"][0]',
    'd = {"a": {"b": []}}\nd["a"]["b"].append(x)\nq = "SELECT " + d["a"]["b"][0]',
    'a, *rest = x.split(",")\nq = "SELECT " + rest[0]',
    'q = "SELECT " + json.loads(x)["column"]',
    'q = "SELECT " + json.dumps(table)',
    'q = "SELECT " + base64.b64decode(x).decode()',
    'q = "SELECT " + (x if flag else "a")',
    'q = "SELECT " + (x or "a")',
    'q = "SELECT " + (c := x.lower())',
    'q = "SELECT " + re.match(r"col:(.*)", x).group(1)',
    'import io\nout = io.StringIO()\nout.write("SELECT ")\nout.write(x)\nq = out.getvalue()',
    'import textwrap\nq = textwrap.dedent(f"  SELECT {x}")',
    'q = prev = "SELECT 1"\nfor _ in range(3):\n    q = prev\n    prev = "SELECT " + x',
    'q = "SELECT 1"\ntry:\n    q = "SELECT " + x\n    fail()\nexcept OSError:\n    pass',
    'match table:\n    case {"column": c}:\n        q = "SELECT " + c\n    case _:\n        return',
    'q = "SELECT " + ALIASES.get(x, x)',
]
DROPPED = [
    'q = "SELECT %s FROM t LIMIT %d" % ("a", x)',
    'q = f"SELECT a FROM t LIMIT {x:d}"',
    'q = "SELECT {0} FROM t".format("a", x)',
    'q = f"SELECT a FROM t LIMIT {len(x) + n * 2}"',
    'q = f"SELECT a FROM t LIMIT {max(1, min(n, 100))}"',
    'q = "SELECT a FROM t WHERE b IN (" + ",".join("?" * len(items)) + ")"',
    'q = "SELECT a FROM t WHERE b IN (" + ",".join(["?"] * len(items)) + ")"',
    'd = {"k": "a", "other": x}\nq = "SELECT " + d["k"]',
    'pair = ("a", x)\nq = "SELECT " + pair[0]',
    'a, b = "a", x\nq = "SELECT " + a',
    'q = "SELECT " + x\nq = "SELECT 1"',
    'q = "SELECT " + ALIASES[x]',
    'q = "SELECT " + re.match(r"col:(\\w+).*", x).group(1)',
    'q = "SELECT " + str(uuid.uuid4())',
    'import hashlib\nq = "SELECT " + hashlib.sha256(x.encode()).hexdigest()',
    'q = "SELECT " + db.execute("SELECT a FROM t WHERE b = ?", (x,)).fetchone()[0]',
    'q, values = "SELECT a FROM t WHERE 1", []\nif x:\n    q += " AND b = ?"\n    values.append(x)',
    'q = "SELECT 1"\nif False:\n    q += x',
]


@pytest.mark.parametrize("building", CARRIED)
def test_an_argument_is_carried_into_the_statement(verdict, building):
    assert verdict(f"{building}\ndb.execute(q)", 'ALIASES = {"a": "b"}') == "sql"


@pytest.mark.parametrize("building", DROPPED)
def test_no_argument_gets_into_the_statement(verdict, building):
    assert verdict(f"{building}\ndb.execute(q)", 'ALIASES = {"a": "b"}') == ""
