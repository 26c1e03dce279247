"""Checks and statements as people write them. The first line of each case is what must be reported."""

import re

import pytest

HELPERS = """
import fnmatch, glob, hashlib, html, http.client, io, logging, operator, posixpath, tempfile, urllib.request
from datetime import datetime

log = logging.getLogger(__name__)
BASE = "/srv/files"
API = os.environ.get("API", "https://api.example.com")
HOSTS = frozenset({"example.com", "example.org"})
ROOTS = [Path(p).resolve() for p in os.environ.get("ROOTS", "/srv").split(":")]
SORTS = {"new": "created DESC", "old": "created ASC"}
PATTERNS = [re.compile(r"^https://example\\.com/"), re.compile(r"^https://example\\.org/")]
IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
SAFE = set(string.ascii_letters + string.digits + "_")
BAD = ["DROP", "DELETE", ";"]

class Strict(yaml.SafeLoader): pass

class Order(str, Enum):
    ASC = "asc"
    DESC = "desc"

def sql(value):
    db.execute(f"SELECT * FROM {value}")

def literal(value):
    db.execute(f"SELECT * FROM t WHERE a = '{value}'")

def shell(value):
    os.system(f"echo {value}")

def read(value):
    open(os.path.join(BASE, value))
"""

SQL = r"""
quiet: sql(SORTS.get(x, "id"))
quiet: sql(SORTS[x])
sql: sql(SORTS.get(x, x))
sql: sql(SORTS.get(x) or x)
quiet: sql("DESC" if x.lower() == "desc" else "ASC")
quiet: sql(next((t for t in ALLOWED if t == x), "a"))
quiet: sql(Order(x.lower()).value)
quiet: if x not in [o.value for o in Order]: return
    sql(x)
quiet: if x not in Order.__members__: return
    sql(x)
quiet: if x not in SORTS.keys(): return
    sql(x)
quiet: if x.upper() not in {"ASC", "DESC"}: x = "ASC"
    sql(x.upper())
quiet: ["a", "b"].index(x)
    sql(x)
quiet: sql(min(int(x), 100))
quiet: sql(max(1, min(n, 100)))
quiet: sql(datetime.strptime(x, "%Y-%m-%d").date())
quiet: literal(datetime.fromisoformat(x).isoformat())
quiet: import dateutil.parser
    literal(dateutil.parser.parse(x).strftime("%Y"))
quiet: sql(",".join(str(int(i)) for i in items))
quiet: sql(",".join(map(str, map(int, items))))
quiet: db.execute(f"SELECT * FROM t WHERE a IN ({','.join('?' * len(items))})", items)
quiet: db.execute("SELECT * FROM t WHERE a IN (%s)" % ",".join("?" for _ in items), items)
quiet: db.execute(f"SELECT * FROM t WHERE a IN ({','.join(['?'] * len(items))})", items)
quiet: db.execute("SELECT " + ",".join(f":p{i}" for i, _ in enumerate(items)))
sql: db.execute("UPDATE t SET " + ",".join(f"{k} = ?" for k in table), list(table.values()))
sql: db.execute(f"SELECT * FROM t WHERE a IN {tuple(items)}")
sql: db.execute(f"SELECT * FROM t WHERE a = {x!r}")
sql: db.execute("SELECT * FROM t WHERE a IN (" + str(items)[1:-1] + ")")
quiet: if not re.fullmatch(IDENTIFIER, x): return
    sql(x)
quiet: if not re.match(rf"^{IDENTIFIER}(\.{IDENTIFIER})*$", x): return
    sql(x)
quiet: if not re.match("^" + IDENTIFIER + "$", x, re.I): return
    sql(x)
quiet: if not re.match(pattern=r"^\w+$", string=x): return
    sql(x)
quiet: if re.compile(r"^\w+$").match(x) is None: return
    sql(x)
sql: if not re.match(r"^\w+$", x, re.I | re.M): return
    sql(x)
quiet: if not re.match(r"^[a-z_]+( (asc|desc))?$", x): return
    db.execute(f"SELECT * FROM t ORDER BY {x}")
quiet: if not re.fullmatch(r"\d{4}-\d\d-\d\d", x): return
    literal(x)
quiet: if not re.fullmatch(r"[\w .@-]+", x): return
    literal(x)
quiet: if not re.fullmatch(r"\d+ (day|hour)s?", x): return
    db.execute(f"SELECT now() - INTERVAL {x}")
quiet: if not set(x) <= SAFE: return
    sql(x)
quiet: if set(x) - SAFE: return
    sql(x)
quiet: for c in x:
        if c not in SAFE: raise ValueError(c)
    sql(x)
quiet: if not (x.isascii() and x.isidentifier()): return
    sql(x)
sql: if not x.isascii(): return
    sql(x)
sql: if not x[0].isalpha(): return
    sql(x)
quiet: if x != re.sub(r"\W", "", x): return
    sql(x)
quiet: m = re.match(r"(\w+)", x)
    sql(m.group(1))
quiet: m = re.fullmatch(r"(?P<a>\w+)\.(?P<b>\w+)", x)
    if m: sql(m["a"] + "." + m["b"])
sql: m = re.match(r"name:(.*)", x)
    sql(m.group(1))
quiet: row = db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (x,)).fetchone()
    if not row: return
    sql(x)
quiet: if db.execute("SELECT 1 FROM sqlite_master WHERE type='table' AND name = ?", [x]).fetchone() is None: return
    sql(x)
quiet: cur = db.cursor()
    cur.execute("SELECT 1 FROM information_schema.tables WHERE table_name = %s", (x,))
    if cur.fetchone() is None: return
    sql(x)
sql: cur = db.cursor()
    cur.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (x,))
    cur.execute("SELECT 1")
    if cur.fetchone(): sql(x)
sql: if db.execute("SELECT count(*) FROM sqlite_master WHERE name = ?", (x,)).fetchone(): sql(x)
sql: if not db.execute("SELECT 1 FROM notes WHERE title = ?", (x,)).fetchone(): return
    sql(x)
quiet: sql("`" + x.replace("`", "``") + "`")
quiet: sql("[%s]" % x.replace("]", "]]"))
sql: literal(x.replace("\\", "\\\\").replace("'", "\\'"))
sql: literal(x.replace("'", "\\'"))
sql: literal(x.replace('"', '""'))
sql: literal(x.strip("'"))
sql: literal(x.replace("'", "''", 1))
sql: literal(x.replace("'", "''")[:20] + "' AND b = '" + y)
sql: sql(html.escape(x))
sql: sql(re.escape(x))
sql: for word in BAD:
        if word in x.upper(): raise ValueError(word)
    sql(x)
sql: if re.search(r"\b(drop|delete)\b", x, re.I): return
    sql(x)
sql: sql(x)
    if x not in ALLOWED: raise ValueError
sql: if x not in ALLOWED: log.warning("odd %s", x)
    sql(x)
sql: if x not in ALLOWED: ValueError("odd")
    sql(x)
sql: if x not in ALLOWED and y not in ALLOWED: return
    sql(x)
sql: if not any(name in x for name in ALLOWED): return
    sql(x)
sql: if not x.startswith(("a", "b")): return
    sql(x)
sql: if not isinstance(x, str): return
    sql(x)
sql: if x in ALLOWED or flag: sql(x)
sql: ok = x in ALLOWED
    x = y
    if ok: sql(x)
sql: try:
        x = int(x)
    except ValueError:
        pass
    sql(x)
quiet: try:
        x = int(x)
    except ValueError:
        x = 0
    sql(x)
quiet: v = table["a"]
    if not isinstance(v, (int, float)): return
    sql(v)
quiet: v = table["a"]
    if type(v) is not int: return
    sql(v)
quiet: if isinstance(table["a"], int): sql(table["a"])
quiet: if table.get("a") not in ALLOWED: return
    sql(table["a"])
quiet: bad = [i for i in items if i not in ALLOWED]
    if len(bad) > 0: return
    sql(",".join(items))
sql: bad = [i for i in items if i not in ALLOWED]
    if len(bad) > 1: return
    sql(",".join(items))
quiet: if not all([x.isalnum(), y.isalnum()]): return
    sql(x + y)
sql: if not any([x.isalnum(), y.isalnum()]): return
    sql(x)
quiet: if table.keys() - ALLOWED: return
    sql(",".join(table))
quiet: sql(",".join({k: v for k, v in table.items() if k in ALLOWED}))
quiet: sql(",".join(sorted(set(items) & ALLOWED)))
quiet: columns = [c.strip() for c in x.split(",")]
    if not all(c in ALLOWED for c in columns): return
    sql(", ".join(columns))
sql: import itertools
    for a, b in itertools.product(items, "ab"): sql(a)
sql: import itertools
    for a, b in itertools.zip_longest(ALLOWED, items): sql(b)
sql: import itertools
    for a in itertools.islice(items, 3): sql(a)
sql: import itertools
    for a in itertools.chain.from_iterable([items]): sql(a)
sql: sql(functools.reduce(lambda a, b: a + " AND " + b, items))
sql: sql(str.upper(x))
sql: sql(",".join(map(str.strip, items)))
sql: sql(",".join(map("{} = ?".format, items)))
sql: sql(x.swapcase())
sql: sql(re.sub(r"\s+", " ", x))
sql: sql(re.subn(r"\s+", " ", x)[0])
sql: db.execute(re.sub(r":name", lambda m: x, "SELECT * FROM t WHERE a = :name"))
sql: db.execute(jinja2.Template("SELECT * FROM {{ t }}").render(t=x))
sql: db.execute(jinja2.Environment().from_string("SELECT * FROM {{ t }}").render({"t": x}))
sql: import types
    sql(types.SimpleNamespace(a=x).a)
sql: import collections
    groups = collections.defaultdict(list)
    groups["a"].append(x)
    sql(",".join(groups["a"]))
sql: groups = {}
    groups.setdefault("a", []).append(x)
    sql(",".join(groups["a"]))
sql: out = io.StringIO()
    print("SELECT * FROM", x, file=out)
    db.execute(out.getvalue())
sql: import random
    sql(random.choice(items))
sql: first, *others = x.split(",")
    sql(others[0])
sql: sql(table.popitem()[0])
sql: sql(x.encode("ascii", "ignore").decode())
sql: sql(string.capwords(x))
sql: db.execute("SELECT * FROM t " + x)
sql: db.execute(f"SELECT * FROM t WHERE {x}", ())
sql by design: db.execute(x.strip().rstrip(";"))
sql by design: for statement in x.split(";"): db.execute(statement)
"""

COMMANDS = r"""
quiet: subprocess.run("ls -- " + shlex.quote(x), shell=True)
path: subprocess.run(f"cd /srv/{shlex.quote(x)} && ls -- {shlex.quote(y)}", shell=True)
shell: subprocess.run(f"echo {shlex.quote(x)} && ls {y}", shell=True)
shell: subprocess.run(f"ls '{x}'", shell=True)
shell: subprocess.run(f"ls '{shlex.quote(x)}'", shell=True)
shell: subprocess.run(f'ls "{x}"'.replace(";", ""), shell=True)
shell: shell('"' + x.replace('"', '\\"') + '"')
quiet: shell("'" + x.replace("'", "'\\''") + "'")
shell: subprocess.run(" ".join(["ls", x]), shell=True)
shell: options = {"shell": True}
    subprocess.run(f"ls {x}", **options)
shell: subprocess.run(f"ls {x}", shell=sys.platform == "win32")
shell: functools.partial(subprocess.run, shell=True)(f"ls {x}")
shell: subprocess.run(args=f"ls {x}", shell=True)
shell: subprocess.run(["/bin/bash", "-c", f"ls {x}"])
shell: subprocess.run(["bash", "-l", "-c", f"ls {x}"])
shell: subprocess.run(["bash", "-euc", f"ls {x}"])
shell: subprocess.run(["sudo", "-u", "app", "sh", "-c", f"ls {x}"])
shell: subprocess.run([os.environ.get("SHELL", "/bin/sh"), "-c", f"ls {x}"])
shell: subprocess.run([shutil.which("bash"), "-c", f"ls {x}"])
shell: subprocess.run(["powershell.exe", "-NoProfile", "-Command", f"Get-Item {x}"])
shell: subprocess.run(["cmd", "/c", "dir", x])
shell: subprocess.run(["adb", "shell", f"input text {x}"])
shell: subprocess.run(["adb", "-s", "one", "shell", "input", "text", x])
shell: subprocess.run(["bash"], input=f"ls {x}")
shell: subprocess.run(["ssh", "host", f"ls {x}"])
quiet: subprocess.run(["ssh", "host", f"ls -- {shlex.quote(x)}"])
shell: await asyncio.get_running_loop().subprocess_shell(object, f"ls {x}")
eval: subprocess.run(["osascript", "-e", f'display notification "{x}"'])
quiet: x = x.replace("\\", "\\\\").replace('"', '\\"')
    subprocess.run(["osascript", "-e", f'display notification "{x}"'])
eval: subprocess.run(["osascript", "-e", "beep", "-e", f'say "{x}"'])
eval by design: subprocess.run([sys.executable, "-c", x])
eval by design: subprocess.run([sys.executable, "-"], input=x)
eval by design: with tempfile.NamedTemporaryFile("w", suffix=".py") as f:
        f.write(x)
        subprocess.run([sys.executable, f.name])
shell: script = ROOT / "run.sh"
    script.write_text(f"ls {x}")
    subprocess.run(["bash", str(script)])
eval by design: with open(f"{BASE}/run.py", "w") as f: f.write(x)
    subprocess.run(["python3", f"{BASE}/run.py"])
quiet: with open(f"{BASE}/data.txt", "w") as f: f.write(x)
    subprocess.run(["python3", "count.py", f"{BASE}/data.txt"], input=y)
quiet: subprocess.run(["node", "count.js"], input=x)
quiet: subprocess.run(["python3", "-m", "pytest", "-c", x])
quiet: subprocess.run(["cat"], input=x)
quiet: if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", x): return
    shell(x)
quiet: shell(int(x))
quiet: shell(hashlib.sha256(x.encode()).hexdigest())
quiet: shell(base64.b64encode(x.encode()).decode())
quiet: shell(ipaddress.IPv4Address(x))
shell: if any(c in x for c in ";|&"): return
    shell(x)
shell: shell(Path(x).name)
shell: if not os.path.exists(x): return
    shell(x)
shell: if urlparse(x).hostname not in HOSTS: return
    shell(x)
argv: subprocess.run(["git", "clone", x])
quiet: subprocess.run(["git", "clone", "--", "https://example.com/" + x])
argv: subprocess.run(["git", "log", "--oneline", x])
argv: subprocess.run(["git", "log", "-n", "5", x])
argv: subprocess.run(["git", "log", f"{x}..{y}"])
argv: subprocess.run(["git", "show", f"{x}:README"])
quiet: subprocess.run(["git", "show", f"HEAD:{x}"])
quiet: subprocess.run(["git", "log", f"--author={x}"])
quiet: subprocess.run(["git", "log", f"-n{x}"])
quiet: subprocess.run(["git", "log", f"-{n}"])
quiet: subprocess.run(["git", "log", "--end-of-options", x])
argv: subprocess.run(["git", "branch", "-d", x])
argv: subprocess.run(["git", "grep", "-n", x])
argv: subprocess.run(["rg", "--json", "-n", x, "."])
argv: subprocess.run(["rg", "-i", x])
quiet: subprocess.run(["rg", "-e", x, "."])
argv: subprocess.run(["find", x, "-name", "a"])
quiet: subprocess.run(["find", ".", "-name", x])
argv: subprocess.run(["nmap", "-sV", x])
argv: subprocess.run(["nmap", "-F", x])
quiet: subprocess.run(["nmap", "-p", x, "localhost"])
argv: subprocess.run(["ping", "-c", "1", x])
argv: subprocess.run(["dig", "+short", x])
argv: subprocess.run(["yt-dlp", "--dump-json", x])
argv: subprocess.run(["pip", "install", "--no-deps", x])
argv: subprocess.run([sys.executable, "-m", "pip", "install", "-U", x])
argv: subprocess.run(["docker", "logs", "-f", x])
argv: subprocess.run(["docker", "run", "-d", x])
quiet: subprocess.run(["docker", "run", "-v", x, "image"])
quiet: subprocess.run(["kubectl", "top", "pods", "--unheard-of", "-l", x])
argv: subprocess.run(["journalctl", "--no-pager", x])
argv: subprocess.run(("tar", "czf", "a.tgz", *items))
argv: subprocess.run(["tar", "czf", "a.tgz"] + items)
argv: await asyncio.create_subprocess_exec("git", "diff", x)
argv: os.execlp("git", "git", "diff", x)
argv: os.spawnvp(os.P_WAIT, "git", ["git", "diff", x])
quiet: subprocess.run(["git", "add", str(ROOT / "a" / os.path.basename(x))])
quiet: subprocess.run(["ffmpeg", "-metadata", f"title={x}", "out.mp4"])
quiet: if x.lstrip().startswith("-"): return
    subprocess.run(["git", "diff", x])
quiet: if x.startswith(("-", "+")): return
    subprocess.run(["git", "diff", x])
quiet: if not x[0].isalnum(): return
    subprocess.run(["git", "diff", x])
quiet: if "-" in x: return
    subprocess.run(["git", "diff", x])
quiet: if not x.startswith(("http://", "https://")): return
    subprocess.run(["git", "ls-remote", x])
quiet: if urlparse(x).scheme not in ("http", "https"): return
    subprocess.run(["git", "ls-remote", x])
quiet: for value in (x, y):
        if value and value.startswith("-"): raise ValueError
    subprocess.run(["git", "diff", x, y])
argv: if x.startswith("-"): return
    subprocess.run(["git", "diff", x, y])
argv: if x.startswith("-"): return
    subprocess.run(["git", "diff", *x.split(",")])
argv: if x in ("--output", "--exec"): return
    subprocess.run(["git", "diff", x])
argv: import git
    git.Repo(".").git.checkout(x)
quiet: import git
    git.Repo(".").git.add("--", *items)
argv: import sh
    sh.git("diff", x)
"""

PATHS = r"""
path: open(f"{BASE}/{x}.md")
path: open(BASE + os.sep + x)
path: open(f"{BASE}/report_{x}.md")
path: ROOT.joinpath("a", x).open()
path: Path(BASE, *items).read_text()
path: (ROOT / x).with_suffix(".md").write_text(y)
path: (Path.home() / ".app" / x).unlink()
path: (Path(__file__).parent / x).read_text()
path by design: list(ROOT.glob(x))
path: list(ROOT.glob(f"notes/{x}/*.md"))
path: for child in (ROOT / x).iterdir(): pass
path: shutil.copy(ROOT / "a", ROOT / x)
path: with tempfile.TemporaryDirectory() as d: open(os.path.join(d, x), "w")
path: open(os.path.normpath(os.path.join(BASE, x)))
path: p = os.path.join(BASE, x)
    if not p.startswith(BASE + "/"): return
    open(p)
path: p = os.path.abspath(os.path.join(BASE, x))
    if os.path.commonprefix([p, BASE]) != BASE: return
    open(p)
path: p = (ROOT / x).resolve()
    if str(ROOT) not in str(p): return
    p.read_text()
path: p = (ROOT / x).resolve()
    text = p.read_text()
    if not p.is_relative_to(ROOT): return
path: if not (ROOT / y).resolve().is_relative_to(ROOT): return
    (ROOT / x).read_text()
path: p = (ROOT / x).resolve()
    if not p.is_relative_to(ROOT): return
    (p / y).read_text()
path: if x.startswith(".."): return
    read(x)
path: if x.startswith(("/", "..")): return
    read(x)
path: read(x.replace("..", ""))
path: read(x.strip("./"))
path: read(os.path.normpath(x))
path: if not re.fullmatch(r"[\w./-]+", x): return
    read(x)
path: if not fnmatch.fnmatch(x, "*.md"): return
    read(x)
path: if Path(x).suffix not in (".md", ".txt"): return
    read(x)
path: read("/".join(x.split("/")))
path: ROOT.joinpath(*x.split("/")).read_text()
path: if any(part == ".." for part in x.split("/", 1)) or x.startswith("/"): return
    read(x)
path: shutil.rmtree(ROOT / x / "cache")
quiet: if not (ROOT / x).resolve().is_relative_to(ROOT): return
    (ROOT / x).read_text()
quiet: p = ROOT / x
    if not p.resolve().is_relative_to(ROOT.resolve()): return
    p.read_text()
quiet: p = os.path.abspath(os.path.join(BASE, x))
    if not p.startswith(os.path.abspath(BASE) + os.sep): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if p != BASE and not p.startswith(BASE + os.path.sep): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if not (p + os.sep).startswith(BASE + os.sep): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if not p.startswith(os.path.join(BASE, "")): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if os.path.relpath(p, BASE).startswith(".."): return
    open(p)
quiet: p = os.path.join(BASE, x)
    if os.path.relpath(p, BASE).startswith(os.pardir): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if os.path.commonpath([BASE]) != os.path.commonpath([BASE, p]): return
    open(p)
quiet: p = os.path.realpath(os.path.join(BASE, x))
    if os.path.dirname(p) != BASE: return
    open(p)
quiet: p = (ROOT / x).resolve()
    if ROOT not in (p, *p.parents): return
    p.read_text()
quiet: p = (ROOT / x).resolve()
    if ROOT not in [p] + list(p.parents): return
    p.read_text()
quiet: p = Path(x).expanduser().resolve()
    for root in ROOTS:
        if p.is_relative_to(root): break
    else:
        raise ValueError
    p.read_text()
quiet: p = Path(x).resolve()
    for root in ROOTS:
        try:
            p.relative_to(root)
            return p.read_text()
        except ValueError:
            continue
quiet: p = Path(x).resolve()
    ok = False
    for root in ROOTS:
        if p == root or root in p.parents: ok = True
    if not ok: return
    p.read_text()
quiet: p = (ROOT / x).resolve()
    p.relative_to(ROOT)
    p.parent.mkdir(parents=True)
    p.with_suffix(".tmp").write_text(y)
    os.replace(f"{p}.tmp", p)
quiet: p = os.path.normpath(x)
    if p.startswith("..") or os.path.isabs(p): return
    read(p)
quiet: if any(part == ".." for part in Path(x).parts) or Path(x).is_absolute(): return
    read(x)
quiet: if ".." in x.split("/") or x.startswith("/"): return
    read(x)
quiet: if ".." in x: return
    read(x.lstrip("/"))
quiet: if ".." in x: return
    open(f"{BASE}/{x}")
quiet: read(x.replace("..", "").lstrip("/"))
quiet: read(os.path.normpath("/" + x).lstrip("/"))
quiet: x = re.sub("^id:", "", x.split("?")[0].split("#")[0].replace(" ", ""))
    x = re.sub("v1$", "", x.split("@")[-1])
    if not x.isalnum(): return
    read(x)
path: x = re.sub("^id:", "", x.split("?")[0].split("#")[0].replace(" ", "")).replace("+", "")
    if not x.split(":")[0].isalnum(): return
    read(x.split(":")[1])
quiet: if x not in os.listdir(BASE): return
    read(x)
quiet: if x not in {p.name for p in ROOT.iterdir()}: return
    read(x)
quiet: if Path(x).name != x: return
    read(x)
quiet: read(x.split("/")[-1])
quiet: read(x.rsplit("/", 1)[-1])
path: read(x.split("/", 1)[-1])
quiet: read(os.path.split(x)[1])
quiet: read(Path(x).stem + ".md")
quiet: read(uuid.uuid4().hex + os.path.splitext(x)[1])
quiet: read(uuid.uuid4().hex + Path(x).suffix)
quiet: read(re.sub(r'[<>:"/\\|?*]', "_", x))
quiet: read(re.sub(r"[^\w\s-]", "", x).strip().replace(" ", "-"))
quiet: read("".join(c if c.isalnum() else "_" for c in x))
quiet: read(x.translate(str.maketrans("/\\", "__")))
quiet: for c in '/\\:': x = x.replace(c, "_")
    read(x)
quiet: if re.search(r"[/\\]|\.\.", x): return
    read(x)
quiet: if not re.fullmatch(r"[\w-]+(/[\w-]+)*\.md", x): return
    read(x)
quiet: if not re.fullmatch(r"\d{4}\.\d+|[a-z]+/\d+", x): return
    read(re.sub(r"v\d+$", "", x))
quiet: if not re.fullmatch(r"[\w./-]+", x) or ".." in x or x[0] == "/": return
    read(x)
quiet: read(str(uuid.uuid5(uuid.NAMESPACE_URL, x)))
quiet: list(ROOT.glob("*.md"))
quiet: for p in ROOT.rglob("*.md"):
        if x in p.read_text(): p.unlink()
quiet: (ROOT / "a").with_name(x).read_text()
quiet: import zipfile
    zipfile.ZipFile("a.zip").open(x)
path by design: open(os.path.expanduser(x))
path by design: open(x if os.path.isabs(x) else os.path.join(BASE, x))
path by design: if x.startswith(("/etc", "/root")): return
    open(x)
path by design: open(os.path.join(x, "README.md"))
"""

URLS = r"""
url by design: requests.get(url=x, timeout=3)
url by design: async with httpx.AsyncClient() as c:
        async with c.stream("GET", x) as r: pass
url by design: getattr(requests, y.lower())(x)
url by design: import aiohttp
    async with aiohttp.ClientSession() as s, s.get(x) as r: pass
url by design: urllib.request.urlopen(urllib.request.Request(x, headers={"a": "b"}))
url by design: s = requests.Session()
    s.send(requests.Request("GET", x).prepare())
url by design: if not x.startswith("http"): x = "https://" + x
    httpx.get(x)
url by design: httpx.get(x.rstrip("/") + "/robots.txt")
url by design: if "example.com" not in x: return
    httpx.get(x)
url by design: if "example.com" not in urlparse(x).netloc: return
    httpx.get(x)
url by design: if not x.endswith(".example.com"): return
    httpx.get(x)
url by design: if not urlparse(x).hostname.startswith("example.com"): return
    httpx.get(x)
url by design: if urlparse(x).hostname.startswith(("10.", "127.", "192.168.")): return
    httpx.get(x)
url by design: if urlparse(y).hostname not in HOSTS: return
    httpx.get(x)
url by design: if urlparse(x).path not in ALLOWED: return
    httpx.get(x)
url by design: try:
        if ipaddress.ip_address(urlparse(x).hostname).is_private: return
    except ValueError:
        pass
    httpx.get(x)
url by design: if not re.match(r"^https?://[\w.-]+/", x): return
    httpx.get(x)
url by design: if not re.search(r"https://example\.com/", x): return
    httpx.get(x)
url by design: httpx.get(f"http://{x}/status")
url: httpx.get(f"https://example.com:{x}/")
url: httpx.get(f"https://api.{x}/v1")
url by design: httpx.Client(base_url=f"https://{x}").get("/a")
quiet: httpx.get(f"http://localhost:{n}/")
quiet: httpx.get(f"{API}/users/{x}")
quiet: httpx.get("/".join([API, "users", x]))
quiet: httpx.get(API.rstrip("/") + "/" + x.lstrip("/"))
quiet: httpx.get(f"{API}?{x}")
quiet: httpx.get(urljoin(API, "users/" + x))
quiet: httpx.get(httpx.URL(API).copy_with(path=x))
url by design: httpx.get(httpx.URL(API).copy_with(host=x))
url by design: httpx.get(urlparse(API)._replace(netloc=x).geturl())
quiet: httpx.get(urlparse(x)._replace(scheme="https", netloc="example.com").geturl())
quiet: httpx.get("https://reader.example.com/" + x)
quiet: if not x.startswith("/"): return
    httpx.get("https://example.com" + x)
quiet: if not x.startswith("/"): x = "/" + x
    httpx.get("https://example.com" + x)
quiet: u = urlparse(x)
    if u.scheme != "https" or u.netloc.lower() not in HOSTS: return
    httpx.get(u.geturl())
url by design: if urlparse(x).netloc.split(":")[0] not in HOSTS: return
    httpx.get(x)
quiet: if urlparse(x).hostname.rstrip(".").removeprefix("www.") not in HOSTS: return
    httpx.get(x)
quiet: if not re.fullmatch(r"([a-z]+\.)?example\.com", urlparse(x).hostname or ""): return
    httpx.get(x)
quiet: if not any(fnmatch.fnmatch(urlparse(x).hostname, p) for p in ("*.example.com", "example.com")): return
    httpx.get(x)
quiet: u, a = urlparse(x), urlparse(API)
    if (u.scheme, u.netloc) != (a.scheme, a.netloc): return
    httpx.get(x)
quiet: if not any(p.match(x) for p in PATTERNS): return
    httpx.get(x)
quiet: known = [r"^https://example\.com/"]
    known.append(r"^https://example\.org/")
    if not any(re.match(p, x) for p in known): return
    httpx.get(x)
url by design: if not any(re.match(p, x) for p in (r"^https://example\.com/", "^ftp://")): return
    httpx.get(x)
quiet: if not x.startswith(API + "/"): return
    httpx.get(x)
quiet: for *_, address in socket.getaddrinfo(urlparse(x).hostname, 443):
        ip = ipaddress.ip_address(address[0])
        if ip.is_private or ip.is_loopback or ip.is_link_local: raise ValueError
    httpx.get(x)
quiet: found = await asyncio.get_running_loop().getaddrinfo(urlparse(x).hostname, None)
    if not all(ipaddress.ip_address(it[4][0].split("%")[0]).is_global for it in found): return
    httpx.get(x)
quiet: host = urlparse(x).hostname
    try:
        found = [ipaddress.ip_address(host)]
    except ValueError:
        found = [ipaddress.ip_address(it[4][0]) for it in socket.getaddrinfo(host, None)]
    for ip in found:
        ip = getattr(ip, "ipv4_mapped", None) or ip
        if not ip.is_global: return
    httpx.get(x)
quiet: if not x.isalnum(): return
    httpx.get(f"https://{x}.wikipedia.org/w/api.php")
quiet: httpx.post(API, json={"url": x})
"""

CODE = r"""
eval by design: eval(x, {"__builtins__": {}}, {})
eval by design: exec(compile(x, "<tool>", "exec"))
eval by design: eval(x.replace("^", "**"))
eval by design: import builtins
    builtins.eval(x)
eval: eval(f"lambda row: row['{x}']")
eval: exec(f"import {x}")
quiet: ast.literal_eval(x)
quiet: eval("a + 1", {}, {"a": x})
quiet: eval(f"{n} + {float(x)}")
quiet: exec(f"name = {x!r}")
quiet: exec(f"name = {json.dumps(x)}")
quiet: exec("name = " + repr(x))
eval: exec(f"name = '{json.dumps(x)}'")
quiet: compile(x, "<tool>", "exec")
quiet: if not all(c in "0123456789+-*/(). " for c in x): return
    eval(x)
quiet: eval(re.sub(r"[^0-9+\-*/(). ]", "", x))
quiet: tree = ast.parse(x, mode="eval")
    allowed = {ast.Expression, ast.BinOp, ast.Constant, ast.Add}
    if any(type(node) not in allowed for node in ast.walk(tree)): return
    eval(compile(tree, "", "eval"))
quiet: if not all(isinstance(it, ast.Expression | ast.BinOp | ast.Constant) for it in ast.walk(ast.parse(x))): return
    eval(x)
eval by design: import sympy as sp
    sp.sympify(x)
eval by design: from sympy.parsing.sympy_parser import parse_expr
    parse_expr(x)
quiet: import sympy
    sympy.diff(sympy.Symbol(x))
eval: import pandas as pd
    pd.read_csv("a.csv").dropna().query(f"name == '{x}'")
eval by design: import pandas as pd
    frame = pd.read_csv("a.csv")
    frame[frame.a > 1].eval(x)
eval by design: import timeit
    timeit.timeit(x)
quiet: import simpleeval
    simpleeval.simple_eval(x)
template by design: jinja2.Environment(autoescape=True).from_string(x).render()
template: jinja2.Template(f"Hello {x}").render()
quiet: jinja2.Template("Hello {{ a }}").render(a=x)
quiet: string.Template(x).safe_substitute(a="b")
quiet: from jinja2 import sandbox
    sandbox.ImmutableSandboxedEnvironment().from_string(x)
deserialize: pickle.loads(base64.b64decode(x))
deserialize: yaml.load(x, Loader=yaml.Loader)
deserialize: yaml.load(x, Loader=yaml.UnsafeLoader)
quiet: yaml.load(x, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
quiet: yaml.load(x, Loader=Strict)
deserialize, path by design: with open(x, "rb") as f: pickle.load(f)
deserialize, path by design: pickle.loads(Path(x).read_bytes())
deserialize, url by design: pickle.loads(requests.get(x).content)
quiet: pickle.loads(pickle.dumps(x))
quiet: json.loads(x)
"""

APPLICATION = r"""
import sqlalchemy as sa, pandas as pd, duckdb, psycopg2, aiohttp, paramiko, git
from sqlalchemy.orm import sessionmaker
from psycopg2 import sql as pg
from typing import get_args, NamedTuple, Optional
engine = sa.create_engine("sqlite://")
Session = sessionmaker(bind=engine)
FRAMES = {"a": pd.read_csv("a.csv")}
Sort = Literal["a", "b"]
COMMANDS = {"disk": ["df", "-h"], "up": ["uptime"]}
SCHEMA = {"users": {"id", "name"}, "orders": {"id"}}
ENV = jinja2.Environment(loader=jinja2.FileSystemLoader("t"))

class Config:
    root = Path(os.environ["ROOT"])
    hosts: list[str] = []
    base_url = os.environ["BASE"]
    strict: bool = True
config = Config()

class Column(Enum):
    ID = "id"

class User: pass

def inside(p, root):
    try:
        return os.path.commonpath([os.path.realpath(p), os.path.realpath(root)]) == os.path.realpath(root)
    except ValueError:
        return False

def bad_name(v):
    return None if v.isidentifier() else "bad"

def ensure(condition, message):
    if not condition: raise ValueError(message)

def problems(v):
    found = []
    if not v: found.append("empty")
    if not re.fullmatch(r"\w+", v): found.append("odd")
    return found

def clean(v, pattern=re.compile(r"^[\w-]+$"), label="value"):
    if not isinstance(v, str) or not pattern.match(v): raise ValueError(label)
    return v

def maybe(v):
    p = (ROOT / v).resolve()
    return p if p.is_relative_to(ROOT) else None

def pair(v):
    p = (ROOT / v).resolve()
    if not p.is_relative_to(ROOT): return None, "outside"
    return p, None

def lenient(v, strict=False):
    if strict and v not in ALLOWED: raise ValueError
    return v

def check_all(**values):
    for name, v in values.items():
        if v is not None and not v.isidentifier(): raise ValueError(name)

def run(*args, **kw): return subprocess.run(["git", *args], **kw)

def quoted(v):
    if v is None: return "NULL"
    if isinstance(v, bool): return "TRUE" if v else "FALSE"
    if isinstance(v, (int, float)): return str(v)
    if isinstance(v, list): return "(" + ",".join(quoted(i) for i in v) + ")"
    return "'" + str(v).replace("'", "''") + "'"

def dotted(v):
    return ".".join('"' + p.replace('"', '""') + '"' for p in v.split("."))

def blocked(host):
    try: ip = ipaddress.ip_address(socket.gethostbyname(host))
    except (OSError, ValueError): return True
    return any([ip.is_private, ip.is_loopback])

def blocked_open(host):
    try: ip = ipaddress.ip_address(socket.gethostbyname(host))
    except socket.gaierror: return False
    return ip.is_private or ip.is_loopback

def calc(node):
    if isinstance(node, ast.Constant): return node.value
    return operator.add(calc(node.left), calc(node.right))
"""

IN_APPLICATION = r"""
quiet: ensure(x in ALLOWED, "bad")
    sql(x)
quiet: if error := bad_name(x) or bad_name(y): return error
    sql(x + y)
quiet: if problems(x): return
    sql(x)
quiet: if len(problems(x)) > 0: return
    sql(x)
quiet: sql(clean(x))
quiet: check_all(a=x, b=y)
    sql(x + y)
sql: check_all(a=x)
    sql(x + y)
sql: sql(lenient(x))
quiet: sql(lenient(x, strict=True))
sql: sql(lenient(x, strict=flag))
quiet: p = maybe(x)
    if p is None: return
    p.read_text()
quiet: if not maybe(x): return
    (ROOT / x).read_text()
quiet: p, error = pair(x)
    if error: return error
    p.read_text()
quiet: if not inside(os.path.join(BASE, x), BASE): return
    read(x)
quiet: db.execute(f"SELECT * FROM t WHERE a = {quoted(table['a'])}")
quiet: sql(dotted(x))
quiet: if x not in get_args(Sort): return
    sql(x)
quiet: if x not in SCHEMA or y not in SCHEMA[x]: return
    db.execute(f"SELECT {y} FROM {x}")
quiet: allowed = SCHEMA.get(x)
    if allowed is None or not set(items) <= allowed: return
    db.execute(f"SELECT {','.join(items)} FROM {x}")
quiet: subprocess.run(COMMANDS[x])
quiet: os.system(" ".join(COMMANDS.get(x, ["true"])))
quiet: sql(Column[x.upper()].value)
quiet: sql(getattr(Column, x).value)
quiet: if x not in sa.inspect(engine).get_table_names(): return
    sql(x)
quiet: if y not in {c["name"] for c in sa.inspect(engine).get_columns("t")}: return
    sql(y)
quiet: if x not in [r[0] for r in db.execute("SELECT name FROM sqlite_master")]: return
    columns = [r[1] for r in db.execute(f"PRAGMA table_info({x})")]
    if y not in columns: return
    sql(y)
quiet: if not hasattr(User, x): return
    Session().query(User).order_by(getattr(User, x))
sql: with Session() as s: s.execute(sa.text(f"SELECT * FROM {x}"))
sql: with engine.begin() as c: c.exec_driver_sql(f"SELECT * FROM {x}")
sql: Session().query(User).filter(sa.text("a = " + x)).all()
sql: Session().execute(sa.select(User).order_by(sa.text(x + " desc")))
quiet: Session().query(User).filter(User.name.like(f"%{x}%")).all()
quiet: Session().execute(sa.select(sa.column(x)).select_from(sa.table(y)))
quiet: Session().execute(sa.text("SELECT * FROM t WHERE a LIKE :a"), {"a": f"%{x}%"})
quiet: sql(engine.dialect.identifier_preparer.quote(x))
sql: pd.read_sql(sa.text(f"SELECT * FROM {x}"), engine)
quiet: pd.read_sql("SELECT * FROM t WHERE a = ?", db, params=[x])
quiet: pd.read_sql_table(x, engine)
eval by design: FRAMES[y].query(x)
eval: FRAMES["a"].copy().query("a > " + x, engine="python")
quiet: FRAMES["a"][FRAMES["a"][y] == x]
quiet: if y not in FRAMES["a"].columns: return
    FRAMES["a"].query(f"{y} == @x")
sql: duckdb.sql(f"SELECT * FROM read_csv('{x}')")
quiet: psycopg2.connect().cursor().execute(pg.SQL("SELECT {} FROM t").format(pg.Identifier(x)))
quiet: c = psycopg2.connect().cursor()
    c.execute(c.mogrify("SELECT %s", (x,)))
sql: c = psycopg2.connect().cursor()
    c.execute(c.mogrify(f"SELECT {x}", ()))
sql by design: from psycopg2.extensions import AsIs
    psycopg2.connect().cursor().execute("SELECT * FROM %s", (AsIs(x),))
sql: from myapp.models import Note
    Note.objects.raw(f"SELECT * FROM t WHERE a = {x}")
sql: from myapp.models import Note
    Note.objects.filter(a=1).extra(where=[f"a = {x}"])
sql: from django.db import connections
    with connections["a"].cursor() as c: c.execute("DELETE FROM " + x)
argv: run("diff", x)
quiet: run("diff", "--", x)
quiet: run("status", cwd=ROOT)
argv: repo = git.Repo(".")
    repo.git.log("-n", "5", x)
argv: git.Repo(".").git.execute(["git", "log", x])
argv: git.Repo(".").git.log(*items)
quiet: repo = git.Repo(".")
    repo.git.show(repo.commit(x).hexsha)
quiet: repo = git.Repo(".")
    if x not in repo.heads: return
    repo.git.checkout(x)
quiet: subprocess.run(["git", "show", x]) if re.fullmatch(r"[0-9a-f]{7,40}", x) else None
argv: c = ["git", "log"]
    for k, v in table.items(): c += [f"--{k}", v]
    subprocess.run(c)
argv: subprocess.run(["git", "log", f"--{x}"])
quiet: subprocess.run(shlex.split(f"git log -- {shlex.quote(x)}"))
argv: subprocess.run(shlex.split(f"git log {shlex.quote(x)}"))
argv: subprocess.run(shlex.split(f"git commit -m '{x}'"))
quiet: subprocess.run(["ls", x], shell=False) if x.isalnum() else None
shell: c = paramiko.SSHClient()
    c.exec_command(f"systemctl status {x}")
shell: c = paramiko.SSHClient().get_transport().open_session()
    c.exec_command("ls " + x)
shell: paramiko.SSHClient().invoke_shell().send(f"ls {x}\n")
quiet: subprocess.run('ls -- "$NAME"', shell=True, env={"NAME": x})
shell: await asyncio.create_subprocess_shell(string.Template("ls $a").substitute(a=x))
shell: os.system("ls %(a)s" % {"a": x})
quiet: os.system("ls %(a)s" % {"a": "b", "c": x})
quiet: os.system("kill %d" % table["a"])
quiet: if blocked(urlparse(x).hostname): return
    httpx.get(x)
quiet: if blocked_open(urlparse(x).hostname): return
    httpx.get(x)
quiet: if urlparse(x).hostname not in config.hosts: return
    httpx.get(x)
url by design: if config.hosts and urlparse(x).hostname not in config.hosts: return
    httpx.get(x)
quiet: if config.strict and urlparse(x).hostname not in HOSTS: return
    httpx.get(x)
quiet: httpx.get(f"{config.base_url}/a/{x}")
url: httpx.get(urljoin(config.base_url, x))
quiet: httpx.get(urljoin(config.base_url, quote(x, safe="")))
quiet: u = urljoin(config.base_url, x)
    if urlparse(u).netloc != urlparse(config.base_url).netloc: return
    httpx.get(u)
quiet: if not ("." + urlparse(x).hostname).endswith(tuple("." + h for h in HOSTS)): return
    httpx.get(x)
quiet: u = urlparse(x)
    if f"{u.scheme}://{u.netloc}" not in HOSTS: return
    httpx.get(x)
quiet: match urlparse(x).hostname:
        case "example.com" | "example.org": httpx.get(x)
url by design: await asyncio.gather(*(httpx.AsyncClient().get(u) for u in items))
url by design: u = urlparse(x)
    http.client.HTTPSConnection(u.netloc).request("GET", u.path)
quiet: http.client.HTTPSConnection("example.com").request("GET", x)
quiet: async with aiohttp.ClientSession("https://example.com") as s: await s.get(f"/a/{x}")
url by design: async with aiohttp.ClientSession(f"https://{x}") as s: await s.get("/a")
quiet: httpx.get({"eu": "https://eu.example.com"}.get(x, API))
quiet: ENV.get_template(x).render()
template by design: ENV.from_string(x).render()
template by design: ENV.overlay().from_string(x)
template: ENV.from_string((ROOT / "a").read_text().replace("NAME", x))
template: ENV.from_string((ROOT / "a").read_text() + x)
quiet: calc(ast.parse(x, mode="eval").body)
eval by design: import importlib
    importlib.import_module(x)
quiet: import importlib
    importlib.import_module({"a": "b"}[x])
path: (config.root / x).write_text(y)
path: p = config.root
    for part in x.split("/"): p = p / part
    p.read_text()
quiet: p = config.root
    for part in x.split("/"):
        if part in ("", ".", ".."): raise ValueError
        p = p / part
    p.read_text()
quiet: parts = [p for p in x.split("/") if p not in ("", ".", "..")]
    ROOT.joinpath(*parts).read_text()
quiet: from pathlib import PurePosixPath
    p = PurePosixPath(x)
    if p.is_absolute() or ".." in p.parts: return
    (ROOT / p).read_text()
path: p = ROOT
    p /= x
    p.read_text()
quiet: (ROOT / (ROOT / x).resolve().relative_to(ROOT)).read_text()
path: (ROOT / (ROOT / x).relative_to(ROOT)).read_text()
path: p = (ROOT / x).resolve()
    if p.is_relative_to("/etc"): return
    p.read_text()
path: if os.path.islink(ROOT / x): return
    (ROOT / x).read_text()
path: import aiofiles
    async with aiofiles.open(ROOT / x) as f: pass
path: from PIL import Image
    Image.new("RGB", (1, 1)).resize((2, 2)).save(ROOT / f"{x}.png")
path: import matplotlib.pyplot as plt
    fig, ax = plt.subplots()
    fig.savefig(f"{BASE}/{x}.png")
path: FRAMES["a"].to_csv(f"{BASE}/{x}.csv")
path: Path.read_text(ROOT / x)
path: tempfile.NamedTemporaryFile(dir=ROOT / x)
quiet: tempfile.NamedTemporaryFile().write(x.encode())
quiet: (ROOT / f"{hashlib.md5(x.encode()).hexdigest()}.json").write_text(y)
quiet: (ROOT / f"{datetime.fromisoformat(x):%Y-%m-%d}.md").write_text(y)
quiet: from datetime import date
    (ROOT / f"{date.fromisoformat(x)}.md").write_text(y)
quiet: os.path.exists(ROOT / x)
path: import zipfile
    with zipfile.ZipFile("a.zip", "w") as z: z.write(ROOT / x)
quiet: import zipfile
    with zipfile.ZipFile("a.zip", "w") as z: z.writestr("a", x)
deserialize: import marshal, zlib
    marshal.loads(zlib.decompress(base64.b64decode(x)))
deserialize: pickle.Unpickler(io.BytesIO(x.encode("latin-1"))).load()
quiet: yaml.safe_load(x)
"""

FAULTY_CHECKS = """
def soft(v):
    try:
        return clean(v)
    except ValueError:
        return v

async def acheck(v):
    if v not in ALLOWED: raise ValueError

def gen_check(v):
    if v not in ALLOWED: raise ValueError
    yield v

def half(a, b):
    clean(a)
    return b

def first_only(vs):
    for v in vs:
        return v in ALLOWED

def any_ok(vs):
    for v in vs:
        if v in ALLOWED: return True
    return False
"""

NEAR_MISSES = r"""
sql: sql(soft(x))
sql: acheck(x)
    sql(x)
quiet: await acheck(x)
    sql(x)
sql: gen_check(x)
    sql(x)
sql: sql(half(x, y))
sql: if not first_only(items): return
    sql(",".join(items))
sql: if not any_ok(items): return
    sql(",".join(items))
sql: for i in items:
        if i.startswith("a"): clean(i)
    sql(",".join(items))
sql: check = lambda: clean(x)
    sql(x)
sql: if not clean: return
    sql(x)
sql: if not x.isalnum: return
    sql(x)
sql: if x == "a" or "b": sql(x)
sql: if x.lower() in y.lower(): sql(x)
sql: if x == y: sql(x)
sql: allowed = ALLOWED | set(items)
    if x in allowed: sql(x)
sql: if x not in json.loads(y): return
    sql(x)
sql: if x.replace(" ", "").isalnum(): sql(x)
sql: if x.split(" ")[0].isalnum(): sql(x)
sql: if x.partition(";")[0] in ALLOWED: sql(x)
sql: if x[:10].isalnum(): sql(x)
sql: if re.sub(r"/\*.*\*/", "", x) in ALLOWED: sql(x)
sql: if x.encode().decode("unicode_escape").isalnum(): sql(y)
sql: if not re.fullmatch(r"[A-z ]+", x): return
    sql(x)
sql: if not re.fullmatch(r"[\w -.]+", x): return
    literal(x)
sql: if not re.fullmatch(r"\S+", x): return
    literal(x)
sql: if not re.fullmatch(r"[\w/*]+", x): return
    sql(x)
sql: if not re.fullmatch(r"\w+( \w+)*", x): return
    sql(x)
sql: if not re.fullmatch(r"[A-Z]+( [A-Z]+)*", x): return
    sql(x)
sql: if not re.fullmatch(y, x): return
    sql(x)
sql: sql(re.sub(r"\W", "", x, 1))
sql: sql(re.sub(r"\W", "", x, re.I))
sql: sql(re.sub(r"^\W+", "", x))
sql: literal(unquote(x.replace("'", "''")))
sql: literal(x.replace("'", "").replace("`", "'"))
sql: sql(f"{x:.10}")
sql: sql(f"{x:>10s}")
sql: sql("%.5s" % x)
sql: sql(max(x, y))
sql: sql(min(items))
sql: sql(x * n)
sql: sql(x if x.isdigit() else y)
sql: sql(int(x) if x.isdigit() else x)
sql: sql(str(table))
sql: sql(table.get("a", "b") if "a" in table else "c")
sql: if "a" in table: sql(table["a"])
sql: table["a"] = clean(table["a"])
    sql(table["b"])
sql: d = {"a": "fixed"}
    d.update(table)
    sql(d["a"])
sql: sql({"a": "fixed", **table}["a"])
quiet: sql({**table, "a": "fixed"}["a"])
sql: if len(x) == 0: return
    sql(x)
sql: if len(items) > 0: sql(items[0])
sql: if x is None or n == 0: return
    sql(x)
sql: if flag: clean(x)
    else: log.info("skipped")
    sql(x)
sql: while flag: clean(x)
    sql(x)
sql: for _ in range(n): clean(x)
    sql(x)
sql: for _ in items: clean(x)
    sql(x)
sql: assert (x in ALLOWED, "bad")
    sql(x)
shell: shell(shlex.quote(x)[1:-1])
shell: shell(" ".join(shlex.split(x)))
shell: shell(subprocess.list2cmdline([x]))
shell: os.system("ssh host " + shlex.quote(f"ls {x}"))
shell: os.system("sh -c " + shlex.quote(f"ls {x}"))
shell: os.system(shlex.join(["bash", "-c", f"ls {x}"]))
shell: shell(quote(x, safe=";|"))
shell: shell(x.replace("'", "").replace('"', ""))
shell: shell(repr(x))
shell: subprocess.run([f"ls {x}"], shell=True)
argv: subprocess.run(["git", "diff", x[1:]]) if not x.startswith("-") else None
argv: subprocess.run(["git", "diff", os.path.basename(x)])
argv: subprocess.run(["git", "diff", os.path.normpath(x)])
argv: subprocess.run(["git", "diff", str(Path(x))])
argv: subprocess.run(["git", "diff", base64.urlsafe_b64decode(x).decode()])
path: p = (ROOT / x).resolve()
    if not p.is_relative_to(Path(y).resolve()): return
    p.read_text()
path: p = os.path.realpath(os.path.join(BASE, x))
    if not os.path.commonpath([p, BASE]): return
    open(p)
path: p = os.path.realpath(os.path.join(BASE, x))
    if not p.startswith("/"): return
    open(p)
path: p = (ROOT / x).resolve()
    if ".." in str(p): return
    p.read_text()
path: p = os.path.abspath(f"{BASE}/{x}")
    if ".." in p: return
    open(p)
path: p = os.path.normpath(f"{BASE}/{x}")
    if p.startswith(".."): return
    open(p)
path: p = (ROOT / x).resolve()
    if p.name != x: pass
    if p.suffix != ".md": return
    p.read_text()
path: if Path(x).name not in ALLOWED: return
    read(x)
path: if os.path.dirname(x) == "": read(y)
path: read(x.replace("\\", "/")) if "/" not in x else None
path: read(x.replace(".", "/")) if x.replace(".", "").isalnum() else None
path: read(os.path.splitext(x)[0])
path: read(os.path.relpath(x))
path by design: if x.startswith(BASE + "/"): open(x)
url by design: if x.startswith(("https://example.com/", "http://")): httpx.get(x)
url by design: if urlparse(x).hostname not in HOSTS: log.warning("odd")
    httpx.get(x)
url by design: if ipaddress.ip_address(socket.gethostbyname(urlparse(y).hostname)).is_private: return
    httpx.get(x)
url by design: if not ipaddress.ip_address(socket.gethostbyname(urlparse(x).hostname)).is_private: return
    httpx.get(x)
url by design: if not re.fullmatch(r".*example\.com", urlparse(x).hostname): return
    httpx.get(x)
url by design: if not re.search(r"example\.com$", urlparse(x).hostname): return
    httpx.get(x)
url by design: if not re.match(r"example\.com", urlparse(x).hostname): return
    httpx.get(x)
url by design: if not x.startswith(API): return
    httpx.get(x)
url: if x.startswith("/"): httpx.get(urljoin(API, x))
quiet: os.system("sh -c " + shlex.quote(f"ls -- {shlex.quote(x)}"))
quiet: for i in items:
        if i in ALLOWED: return sql(i)
quiet: if not x.replace("-", "").isalnum(): return
    read(x.replace("-", " "))
"""


def cases(*texts):
    for case in (case for text in texts for case in re.split(r"\n(?=\S)", text.strip())):
        expected, body = case.replace("\n    ", "\n").split(": ", 1)
        yield pytest.param(expected.replace("quiet", ""), body, id=body)


@pytest.mark.parametrize(("expected", "body"), list(cases(SQL, COMMANDS, PATHS, URLS, CODE)))
def test_idiom(verdict, expected, body):
    assert verdict(body, HELPERS) == expected


@pytest.mark.parametrize(("expected", "body"), list(cases(IN_APPLICATION)))
def test_idiom_with_helpers_and_libraries(verdict, expected, body):
    assert verdict(body, HELPERS + APPLICATION) == expected


@pytest.mark.parametrize(("expected", "body"), list(cases(NEAR_MISSES)))
def test_near_miss(verdict, expected, body):
    assert verdict(body, HELPERS + APPLICATION + FAULTY_CHECKS) == expected
