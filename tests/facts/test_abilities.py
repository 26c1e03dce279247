import pytest
from handlers import listed, server

import schemalint

HELPERS = """
import redis, tempfile, socket, argparse, matplotlib.pyplot as plt
r = redis.Redis()
API = "https://shop.example"
def store_session(user):
    token_file = f"/var/shop/{user}.json"
    open(token_file, "w").write("secret")
def save_to_cache(key):
    vendor.Client().put_item(key)
def send_command(name, arguments=None):
    socket.socket().sendall(json.dumps([name, arguments]).encode())
def _request(method, path, body=None):
    return requests.request(method, API + path, json=body)
def create_ticket(path, body):
    return requests.post(API + path, json=body)
"""
CHANGES = {"execute", "pay", "delete", "send", "write"}


@pytest.fixture
def rated(project):
    def run(body, **parts):
        [tool] = schemalint.check(project({"shop.py": server(body, **{"helpers": HELPERS, **parts})})).tools
        return tool

    return run


def changes(tool, evidence="code"):
    return {ability.kind for ability in tool.abilities if ability.evidence == evidence} & CHANGES


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("os.system(key)", {"execute"}),
        ("subprocess.run([key, '--version'])", {"execute"}),
        ("db.execute(key)", {"execute"}),
        ("eval(key)", {"execute"}),
        ("r.execute_command(*key.split())", {"execute"}),
        ("subprocess.run(['git', 'log', '--', key])", set()),
        ("subprocess.run(['git', 'commit', '-m', key])", {"write"}),
        ("subprocess.run(['kubectl', '-n', 'shop', 'delete', 'pod', key])", {"delete"}),
        ("subprocess.run(['kubectl', 'port-forward', 'web', '80'])", set()),
        ("log_file = key\nos.remove(log_file)", {"delete"}),
        ("os.system(f'cd /srv && rm -f {key}')", {"delete"}),
        ("db.execute(f'SELECT * FROM orders WHERE id = {key}')", set()),
        ("db.execute('BEGIN'); db.execute('SELECT 1'); db.commit()", set()),
        ("db.execute('-- tidy up\\nDROP VIEW totals')", {"delete"}),
        ("db.execute('WITH old AS (SELECT 1) DELETE FROM orders')", {"delete"}),
        ("vendor.driver.execute_query('WITH $it AS it MERGE (n:Note {id: it})', it=key)", {"write"}),
        ("db.execute('INSERT INTO audit_log VALUES (?)', (key,))", set()),
        ("r.xdel(key, '1')", {"delete"}),
        ("r.json().set(key, '$', 1)", {"write"}),
        ("r.execute_command('JSON.DEL', key)", {"delete"}),
        ("r.dbsize()", set()),
        ("requests.post(API + '/orders/search', json=key)", set()),
        ("requests.post(API + '/oauth/token', data=key)", set()),
        ("requests.post(API + '/orders/delete', json=key)", {"delete"}),
        ("requests.post(API + '/refunds', json=key)", {"pay", "write"}),
        ("requests.post(API + '/orders', json={'side': 'buy', 'symbol': key})", {"pay", "write"}),
        ("requests.post(API, json={'query': 'query { orders { id } }'})", set()),
        ("requests.post(API, json={'query': 'mutation { orderDelete(id: 1) { ok } }'})", {"delete"}),
        ("requests.post(API, json={'query': 'mutation { order(id: 1) { ok } }'})", {"write"}),
        ("requests.request(key, API)", {"write", "delete"}),
        ("_request('POST', '/command', {'about': key})", set()),
        ("_request('DELETE', '/orders/' + key)", {"delete"}),
        ("create_ticket('/tickets', key)", {"write"}),
        ("vendor.Client().call_api('/orders/' + key, 'DELETE')", {"delete"}),
        ("send_command('delete_object', {'name': key})", {"delete"}),
        ("send_command('stop_playback')", {"write"}),
        ("send_command('get_scene', {'name': key})", set()),
        ("vendor.Client().delete_order(key)", {"delete"}),
        ("vendor.Client().delete_connection(key)", {"delete"}),
        ("vendor.Client().close_connection(key)", set()),
        ("vendor.Client().issue_add_comment(key)", {"write"}),
        ("vendor.Client().get_commit_history(key)", set()),
        ("vendor.Client().download_media(1, file=key)", {"write"}),
        ("vendor.Client().list_orders().data.append(key)", set()),
        ("vendor.Client().chat.completions.create(input=key)", set()),
        ("vendor.config.Client().new_client_from_file(key)", set()),
        ("argparse.ArgumentParser().add_argument(key)", set()),
        ("plt.figure().add_subplot(key)", set()),
        ("open(key, 'w').write('x')", {"write"}),
        ("tmp = key + '.part'\nopen(tmp, 'w').write('x')\nos.replace(tmp, key)", {"write"}),
        ("folder = tempfile.mkdtemp()\nopen(folder + '/in', 'w').write(key)\nshutil.rmtree(folder)", set()),
        ("os.makedirs(key, exist_ok=True)", set()),
        ("store_session(key)", set()),
        ("save_to_cache(key)", set()),
    ],
)
def test_what_the_code_shows(rated, body, expected):
    assert changes(rated(body)) == expected


@pytest.mark.parametrize(
    ("body", "kind", "what", "target"),
    [
        ("db.execute('SELECT * FROM orders WHERE id = ?', (key,))", "read", "SELECT", "orders"),
        ("requests.get(f'https://me:pw@shop.example/{key}')", "network", "requests.get", "shop.example"),
        ("os.remove(f'/srv/notes/{key}.txt')", "delete", "os.remove", "/srv/notes/"),
        ("subprocess.run(['/usr/bin/git', 'push', key])", "write", "git push", "git"),
        ("subprocess.run(['vault', '-p', 'hunter', 'delete', key])", "delete", "vault delete", "vault"),
    ],
)
def test_the_evidence_names_the_call_its_line_and_its_target(rated, project, body, kind, what, target):
    ability = next(each for each in rated(body).abilities if each.kind == kind)

    with open(ability.span.path) as source:
        assert source.readlines()[ability.span.line - 1].strip() == body
    assert (ability.what, ability.target) == (what, target)


def test_a_client_that_the_context_holds(rated):
    body = "ctx.request_context.lifespan_context.store.delete_order(key)"

    assert changes(rated(body, signature="key: str, ctx: Context")) == {"delete"}


def test_a_decorators_name_does_not_hide_the_tools_work(rated):
    helpers = """
        import functools
        def audited(function):
            @functools.wraps(function)
            async def audit_wrapper(*args, **kwargs):
                return await function(*args, **kwargs)
            return audit_wrapper
    """

    assert changes(rated("os.remove(key)", helpers=helpers, decorator="mcp.tool()\n@audited")) == {"delete"}


def test_a_checked_command_is_still_run(rated):
    body = "if command.split()[0] not in ('ls', 'cat'):\n    raise ValueError('Use ls or cat.')\nos.system(command)"

    assert "execute" in changes(rated(body, signature="command: str"))


def test_code_outweighs_the_name_and_the_hints(rated):
    hinted = "mcp.tool(annotations={'destructiveHint': True})"

    tool = rated("return db.execute('SELECT 1').fetchone()", name="delete_everything", decorator=hinted)

    assert ([ability.kind for ability in tool.abilities], tool.unknown) == (["read"], None)


@pytest.mark.parametrize("signature", ["key: str", "key: int"])
def test_the_name_speaks_where_a_call_is_unknown(rated, signature):
    tool = rated("vendor.Client().frobnicate(key)", name="delete_order", signature=signature)

    assert (changes(tool), changes(tool, "definition")) == (set(), {"delete"})
    assert tool.unknown.message == "what `Client.frobnicate` does is not known"


def test_a_post_is_a_write_only_for_a_tool_that_says_so(rated):
    body = "requests.post(API + '/orders', json=key)"

    assert changes(rated(body, name="create_order")) == {"write"}
    assert changes(finder := rated(body, name="find_orders")) == set()
    assert finder.unknown is not None


@pytest.mark.parametrize(
    ("name", "more", "expected"),
    [
        ("delete_order", {}, {"delete"}),
        ("commit_history", {}, set()),
        ("clear_cache", {}, set()),
        ("orders", {"description": "Permanently removes an order."}, {"delete"}),
        ("orders", {"annotations": {"destructiveHint": True}}, {"write"}),
        ("orders", {"properties": {"action": {"enum": ["list", "create", "delete"]}}}, {"write", "delete"}),
        ("bash", {"properties": {"line": {"type": "string"}}}, {"execute"}),
        ("ask", {"properties": {"sql": {"type": "string"}}}, {"execute"}),
        ("search", {"properties": {"query": {"type": "string"}}}, set()),
        ("get_country", {"properties": {"code": {"type": "string"}}}, set()),
        ("create_script", {"properties": {"script": {"type": "string"}}}, {"write"}),
    ],
)
def test_a_definition_without_code(project, name, more, expected):
    [tool] = schemalint.check(project(listed(name, **more))).tools

    assert changes(tool, "definition") == expected
    assert tool.unknown.message == "there is no code to read"


READ_ONLY = "mcp.tool(annotations={'readOnlyHint': True})"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("r.hset(key, 'a', 1)", ["error"]),
        ("r.lpop(key)", ["error"]),
        ("vendor.Client().delete_order(key)", ["note"]),
        ("subprocess.run(['git', 'commit', '-m', key])", ["warning"]),
        ("os.system(key)", ["warning"]),
        ("r.execute_command(*key.split())", ["warning"]),
        ("r.hgetall(key)", []),
        ("db.execute(key)", []),
        ("if not key.startswith('ls '):\n    raise ValueError('Only ls.')\nos.system(key)", []),
        ("requests.post(API + '/orders', json=key)", []),
        ("save_to_cache(key)", []),
    ],
)
def test_a_false_read_only_hint(lint, body, expected):
    source = server(body, name="get_order", helpers=HELPERS, decorator=READ_ONLY)

    assert [finding.severity for finding in lint(source, select="misleading-annotation")] == expected


def test_emptying_a_whole_store_is_no_slight_loss(lint):
    [finding] = lint(server("r.flushall()", name="tidy_cache", helpers=HELPERS), select="unguarded-destructive")

    assert finding.severity == "warning"
