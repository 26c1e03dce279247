"""A guard holds for a position and a dialect. Each fault stands beside its safe twin."""

import pytest
from guarded_tools import refusing

DOUBLED = """x = x.replace("'", "''")\n"""
ESCAPED = r"""x = x.replace("\\", "\\\\").replace("'", "\\'")""" + "\n"
BOTH_DOUBLED = DOUBLED + DOUBLED.replace("x", "y")
SQLITE = """db.execute(f"SELECT * FROM t WHERE a = '{x}'")"""
PAIR = """execute(f"SELECT * FROM t WHERE a = '{x}' AND b = '{y}'")"""
CYPHER = """neo4j.GraphDatabase.driver("bolt://db").execute_query(f"MATCH (n) WHERE n.a = '{x}' RETURN n")"""
POWERSHELL = """subprocess.run(["pwsh", "-Command", f"Get-Item '{x}'"])"""
PING = 'os.system(f"ping -c 1 {x}")'
DRIVERS = "import neo4j, psycopg, pymysql"


def unless(condition):
    return refusing(f"not {condition}") + "\n"


def refused(condition):
    return refusing(condition) + "\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (DOUBLED + SQLITE, ""),
        (ESCAPED + SQLITE, "sql"),
        (DOUBLED + 'db.execute(f"SELECT * FROM t WHERE a = {x}")', "sql"),
        (DOUBLED + """db.execute(f'SELECT "{x}" FROM t')""", "sql"),
        (DOUBLED + "x = x[:20]\n" + SQLITE, "sql"),
        ("x = x[:20]\n" + DOUBLED + SQLITE, ""),
        (DOUBLED + """x = x.replace('"', "'")\n""" + SQLITE, "sql"),
        (DOUBLED + 'x = x.replace("%", "")\n' + SQLITE, ""),
        (BOTH_DOUBLED + "db." + PAIR, ""),
        (BOTH_DOUBLED + "psycopg.connect()." + PAIR, ""),
        (BOTH_DOUBLED + "pymysql.connect().cursor()." + PAIR, "sql"),
        ("x, y = map(pymysql.converters.escape_string, (x, y))\npymysql.connect().cursor()." + PAIR, ""),
        ("x = pymysql.converters.escape_string(x)\n" + SQLITE, "sql"),
        (DOUBLED + CYPHER, "sql"),
        (ESCAPED + CYPHER, ""),
        (r"""x = x.replace("'", "\\'").replace("\\", "\\\\")""" + "\n" + CYPHER, "sql"),
        (DOUBLED + r"""db.execute(f"-- the users' rows\nSELECT * FROM t WHERE a = {x}")""", "sql"),
        (DOUBLED + r"""db.execute(f"-- the users' rows\nSELECT * FROM t WHERE a = '{x}'")""", ""),
        (DOUBLED + """db.execute(f"SELECT * FROM t WHERE a = '--' AND b = '{x}'")""", ""),
        (DOUBLED + """db.execute(f"SELECT 1 /* '{x}' */")""", "sql"),
        ('x = x.replace("*", "")\ndb.execute(f"SELECT 1 /* {x} */")', ""),
        (unless(r're.fullmatch(r"\w+", x)') + 'x = x.replace("_", " ")\ndb.execute(f"SELECT {x} FROM t")', "sql"),
        (unless(r're.fullmatch(r"\w+", x)') + 'x = x.replace("_", " ")\n' + SQLITE, ""),
    ],
)
def test_sql(verdict, body, expected):
    assert verdict(body, DRIVERS) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('exec(f"name = {x!r}")', ""),
        ('exec("name = {it!r}".format(it=x))', ""),
        ('exec("name = %r" % x)', ""),
        ('exec("name = %.9r; other = %r" % (x, x))', "eval"),
        ('exec(f"name = {x!r:.9}; other = {x!r}")', "eval"),
        ("""exec("name = '{!r}'".format(x))""", "eval"),
        ("""exec(f"name = '{x!r}'")""", "eval"),
        (r'exec(f"# Made for {x!r}\nrun()")', ""),
        (ESCAPED + r"""exec(f"# Made for '{x}'\nrun()")""", "eval"),
        (ESCAPED + """exec(f"name = '{x}'")""", ""),
        (ESCAPED + """exec(f"name = f'{x}'")""", "eval"),
        (ESCAPED + """exec(f'name = "{x}"')""", "eval"),
        ("""exec('text = \"\"\"a "' + repr(x) + '" b\"\"\"')""", "eval"),
        ("""exec('text = \"\"\"a " b\"\"\"; name = ' + repr(x))""", ""),
        (ESCAPED + 'x = x.encode().decode("unicode_escape")\n' + """exec(f"name = '{x}'")""", "eval"),
    ],
)
def test_code(verdict, body, expected):
    assert verdict(body) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo {q}", ""),
        ("echo '{q}'", "shell"),
        ('echo "{q}"', "shell"),
        ('echo "$(echo {q})"', ""),
        ("echo `echo {q}`", "shell"),
        ("echo `date` {q}", ""),
        ("echo $(( {q} + 1 ))", "shell"),
        ("echo $((1 + 1)) {q}", ""),
        ("echo done # {q}", "shell"),
        (r"# it's a comment\necho {q}", ""),
        (r"cat <<END\n{q}\nEND", "shell"),
        (r"cat <<END\nit's\nEND\necho {q}", ""),
        ("NAME={q} make", ""),
        ("git diff {q}", "argv"),
        ("git diff -- {q}", ""),
        ("git log --author={q}", ""),
        ("cd /srv && git log --author {q}", ""),
        ("cat /srv/files/{q}", "path"),
        ("echo done > /srv/files/{q}", "path"),
        ("curl -- https://{q}/status", "url by design"),
        ("curl https://example.com/{q}", ""),
        ("sh -c {q}", "shell by design"),
        ("ssh host ls {q}", "shell"),
        ("echo {q} | sh", "shell by design"),
        ("echo {q} | wc -c", ""),
    ],
)
def test_a_quoted_word(verdict, line, expected):
    assert verdict(f"q = shlex.quote(x)\nos.system(f'''{line} ''')") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (DOUBLED + POWERSHELL, "shell"),
        (DOUBLED + 'x = x.replace("’", "’’")\n' + POWERSHELL, ""),
        ('subprocess.run(["pwsh", "-Command", f"Get-Item {shlex.quote(x)}"])', "shell"),
        ('subprocess.run(["cmd", "/c", f"dir {shlex.quote(x)}"])', "shell"),
        ("ipaddress.ip_address(x)\n" + PING, "shell"),
        ("x = str(ipaddress.ip_address(x))\n" + PING, "shell"),
        ("ipaddress.IPv4Address(x)\n" + PING, ""),
        ("ipaddress.ip_address(x)\n" + refused('"%" in x') + PING, ""),
        ('ipaddress.ip_address(x)\nx = x.replace("%", "")\n' + PING, "shell"),
        ('ipaddress.ip_address(x)\nsubprocess.run(["ping", x])', ""),
        (unless(r're.match(r"^\w+$", x)') + 'os.system(f"echo {x} {shlex.quote(y)}")', "shell"),
        (unless(r're.match(r"^\w+\Z", x)') + 'os.system(f"echo {x} {shlex.quote(y)}")', ""),
        (unless(r're.match(r"^\w+$", x)') + PING, ""),
        (unless("x.strip().isalnum()") + PING, "shell"),
        ("x = x.strip()\n" + unless("x.isalnum()") + PING, ""),
        (unless("all(word.isalnum() for word in x.split())") + 'os.system(f"echo {x}")', "shell"),
        (unless('all(word.isalnum() for word in x.split(","))') + 'os.system(f"echo {x}")', ""),
    ],
)
def test_shells(verdict, body, expected):
    assert verdict(body) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ('"git", "-c", x, "status"', "argv"),
        ('"git", "-c", f"core.pager={x}", "log"', "argv"),
        ('"git", "-c", f"user.name={x}", "commit"', ""),
        ('"git", "fetch", f"--upload-pack={x}"', "shell by design"),
        ('"ssh", "-o", x, "host"', "argv"),
        ('"ssh", "-o", f"ConnectTimeout={x}", "host"', ""),
        ('"find", ".", "-exec", x, ";"', "argv"),
        ('"find", ".", "-name", x', ""),
        ('"find", "--", x', "argv"),
        ('"sed", "-e", f"s/a/{x}/", "notes"', "eval"),
        ('"awk", f"/{x}/", "notes"', "eval"),
        ('"awk", "-v", f"name={x}", "$1 == name", "notes"', ""),
        ('"ansible", "web", "-m", "shell", "-a", f"ls {x}"', "shell"),
        ('"ansible", "web", "-m", "setup", "-a", x', ""),
        ('"ansible-galaxy", "role", "install", "-r", x', ""),
        ('"ansible-galaxy", "role", "install", x', "argv"),
    ],
)
def test_options_and_operands_that_are_code(verdict, words, expected):
    assert verdict(f"subprocess.run([{words}])") == expected


BASE = "x = os.path.basename(x)\n"
PARTS = refused('".." in x.split("/") or os.path.isabs(x)')
DOTS = refused('".." in x or os.path.isabs(x)')
CONFINED = unless("(ROOT / x).resolve().is_relative_to(ROOT)")
NORMAL = "x = os.path.normpath(x)\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BASE + "open(ROOT / x)", ""),
        (BASE + "shutil.rmtree(ROOT / x)", "path"),
        (BASE + 'open(ROOT / x / "notes")', "path"),
        (BASE + 'shutil.rmtree(ROOT / f"run-{x}")', ""),
        (BASE + refused('x == ".."') + "shutil.rmtree(ROOT / x)", ""),
        ('open(ROOT / unquote(x.split("/")[-1]))', "path"),
        ('open(ROOT / unquote(x).split("/")[-1])', ""),
        (BASE + 'open(ROOT / re.sub("_", "/", x))', "path"),
        (BASE + 'open(ROOT / re.sub(" ", "_", x))', ""),
        (PARTS + 'open(f"{ROOT}/{x.strip()}")', "path"),
        (DOTS + 'open(f"{ROOT}/{x.strip()}")', ""),
        ("x = x.strip()\n" + PARTS + 'open(f"{ROOT}/{x.strip()}")', ""),
        (PARTS + """open(f"{ROOT}/{x.lstrip('/')}")""", ""),
        (CONFINED + "open(ROOT / x[5:])", "path"),
        (CONFINED + r'open(ROOT / x.replace("\\", "/"))', "path"),
        (CONFINED + 'open(ROOT / x.replace(" ", "_"))', ""),
        (BASE + refused('x == ".."') + 'shutil.rmtree(ROOT / x.removesuffix(".git"))', "path"),
        (BASE + refused('".." in x') + 'shutil.rmtree(ROOT / x.removesuffix(".git"))', ""),
        (CONFINED + "open(ROOT / x[:100])", ""),
        (NORMAL + unless("(ROOT / x).is_relative_to(ROOT)") + "open(ROOT / x)", "path"),
        (NORMAL + CONFINED + "open(ROOT / x)", ""),
        (NORMAL + BASE + "os.listdir(ROOT / x)", "path"),
        ("os.listdir(ROOT / os.path.basename(os.path.abspath(x)))", ""),
        ("from werkzeug.utils import secure_filename\nos.listdir(ROOT / secure_filename(x).strip()[:100])", ""),
        (DOTS + 'open(f"{ROOT}/.{x}")', "path"),
        (DOTS + 'open(f"{ROOT}/notes.{x}")', ""),
        (NORMAL + refused('x.startswith(("../", "/"))') + "os.listdir(ROOT / x)", "path"),
        (NORMAL + refused('x.startswith(("../", "/"))') + "open(ROOT / x)", ""),
        (NORMAL + refused('x == ".." or x.startswith(("../", "/"))') + "os.listdir(ROOT / x)", ""),
    ],
)
def test_paths(verdict, body, expected):
    assert verdict(body) == expected


RUN_ALL = 'for item in items:\n    os.system(f"echo {item}")'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"try:\n    require(x)\nfinally:\n    {PING}", "shell"),
        (f"try:\n    require(x)\nexcept ValueError:\n    {PING}", "shell"),
        (f"require(x)\ntry:\n    print(x)\nfinally:\n    {PING}", ""),
        (f"try:\n    require(x)\nfinally:\n    print(x)\n{PING}", ""),
        (f"with contextlib.suppress(ValueError):\n    require(x)\n{PING}", "shell"),
        (f"for it in [it for it in items if len(it) < 9]:\n    require(it)\n{RUN_ALL}", "shell"),
        (f"for it in filter(lambda it: len(it) < 9, items):\n    require(it)\n{RUN_ALL}", "shell"),
        (f"for it in [it for it in items]:\n    require(it)\n{RUN_ALL}", ""),
        (unless("all(it.isalnum() for it in items if len(it) < 9)") + RUN_ALL, "shell"),
        (unless("all(it.isalnum() for it in items)") + RUN_ALL, ""),
        (f"threading.Thread(target=require, args=(x,)).start()\n{PING}", "shell"),
    ],
)
def test_a_check_counts_only_for_what_it_saw(verdict, body, expected):
    assert verdict(body, "def require(it):\n    if not it.isalnum():\n        raise ValueError(it)") == expected


PUBLIC = """
def is_public(url):
    for entry in socket.getaddrinfo(urlparse(url).hostname, None):
        try:
            if not ipaddress.ip_address(entry[4][0]).is_global:
                {refusal}
        except ValueError:
            continue
    return True
"""


@pytest.mark.parametrize(
    ("refusal", "request_", "expected"),
    [
        ("return False", "httpx.get(x)", ""),
        ("return False", "httpx.get(x, follow_redirects=True)", "url by design"),
        ("return False", "httpx.Client(follow_redirects=True).get(x)", "url by design"),
        ("return False", "requests.get(x)", "url by design"),
        ("return False", "requests.get(x, allow_redirects=False)", ""),
        pytest.param("raise ValueError(url)", "httpx.get(x)", "url by design", id="swallows-its-own-refusal"),
        ("raise PermissionError(url)", "httpx.get(x)", ""),
        ("print(url)", "httpx.get(x)", "url by design"),
    ],
)
def test_address_checks(verdict, refusal, request_, expected):
    assert verdict(unless("is_public(x)") + request_, PUBLIC.format(refusal=refusal)) == expected


def test_a_host_name_that_is_not_resolved_skips_the_address_check(verdict):
    body = """
    try:
        if not ipaddress.ip_address(urlparse(x).hostname).is_global:
            return
    except ValueError:
        pass
    httpx.get(x)
    """
    assert verdict(body) == "url by design"
