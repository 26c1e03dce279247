"""The level of a spliced argument, its remedy, and the place where it is mended."""

import textwrap

import pytest

EXISTS = "if not os.path.isfile(x):\n    raise ValueError(x)\n"


@pytest.fixture
def found(sinks):
    def run(body, signature="tool(x: str, y: str, code: str, extra_args: list[str], files: list[str], flag: bool)"):
        return sinks(f"@mcp.tool()\ndef {signature}:\n" + textwrap.indent(body, "    "))

    return run


@pytest.mark.parametrize(
    ("expected", "body"),
    [
        ([], "subprocess.run(['make', '-C', x] if flag else ['sh', '-c', 'make all'])"),
        ([], "subprocess.run(['git', 'log', '--since' if flag else '--until', x])"),
        (["error"], "subprocess.run(['git', 'log', '--since' if flag else '--stat', x])"),
        ([], "subprocess.run(['tree', str(Path(x).absolute())])"),
        (["error"], "subprocess.run(['tree', Path(x).absolute().name])"),
        (["note"], EXISTS + "subprocess.run(['tree', x])"),
        (["note"], "if Path(x).exists():\n    subprocess.run(['tree', x])"),
        (["error"], "if not Path(x).exists():\n    subprocess.run(['tree', x])"),
        (["error"], EXISTS + "subprocess.run(['tree', os.path.basename(x)])"),
        (["error"], EXISTS + "subprocess.run(['tree', x, y])"),
        (["error"], EXISTS + "subprocess.run(['tar', '-czf', 'all.tgz', x])"),
        (["note"], "subprocess.run(['ffmpeg', '-i', 'in.mp4', x])"),
        (["error"], "subprocess.run(['ffmpeg', '-i', 'in.mp4', x, 'out.mp4'])"),
        (["error"], "subprocess.run(['ffmpeg', '-i', 'in.mp4', *files])"),
        (["error"], "subprocess.run(['git', 'diff', x])"),
        (["warning"], "subprocess.run(['tree', '-a', *extra_args])"),
        (["error"], "subprocess.run(['tree', '-a', *files])"),
    ],
)
def test_the_level_of_an_option(found, expected, body):
    assert [it.severity for it in found(body) if it.rule == "argument-injection"] == expected


def test_a_path_is_still_reported_beside_a_note(found):
    findings = found("subprocess.run(['ffmpeg', '-i', 'in.mp4', x])")

    assert {it.rule for it in findings} == {"argument-injection", "path-traversal"}


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("'rg', '-n', x", '`"-e"` before the pattern'),
        ("'git', 'grep', x", '`"-e"` before the pattern'),
        ("'git', 'log', x", '`"--end-of-options"` before a revision'),
        ("'git', 'log', f'-{x}'", "convert the value with `int`"),
        ("'acme', x", "if the program ends its options there"),
    ],
)
def test_the_remedy_fits_the_program(found, words, remedy):
    [finding] = found(f"subprocess.run([{words}])")

    assert remedy in finding.help


@pytest.mark.parametrize(
    ("expected", "body"),
    [
        (["note", "warning"], "box = Sandbox()\nbox.commands.run(f'pip install {x}')\nbox.run_code(code)"),
        (["error", "warning"], "os.system(f'pip install {x}')\nSandbox().run_code(code)"),
        (["error", "warning"], "Sandbox().commands.run(f'pip install {x}')\nexec(code)"),
        (["error"], "Sandbox().commands.run(f'pip install {x}')"),
        (["note", "warning"], "page.evaluate(f'scrollBy(0, {x})')\npage.evaluate(code)"),
        (["warning", "warning"], "assert code.startswith('SELECT')\ndb.execute(f'{code} LIMIT {x}')"),
        (["note", "warning"], "db.execute(f'DROP TABLE {x}')\ndb.execute(y)"),
    ],
)
def test_a_splice_beside_code_that_is_run_by_design(found, expected, body):
    findings = found("from e2b_code_interpreter import Sandbox\nimport playwright\npage = playwright.page\n" + body)

    assert sorted(it.severity for it in findings) == expected


@pytest.mark.parametrize(("call", "expected"), [("Sandbox().commands.run", "warning"), ("os.system", "error")])
def test_code_that_reaches_its_sandbox_in_a_here_document(found, call, expected):
    body = f"from e2b import Sandbox\n{call}(f'cat > job.py <<EOF\\n# job: {{code}}\\nEOF')"

    assert [it.severity for it in found(body, "run_code(code: str)")] == [expected]


def test_a_search_is_not_called_a_database_query(found):
    [finding] = found("import jira\njira.JIRA().search_issues(f'labels = \"{x}\"')")

    assert "can rewrite a search expression" in finding.message


def test_opening_a_file_is_no_request(found):
    assert "request-forgery" not in [it.rule for it in found("open(f'https://{x}', 'w')")]
    assert [it.rule for it in found("import pandas\npandas.read_csv(f'https://{x}')")] == ["request-forgery"]


def test_a_shared_runner_leads_to_each_place_that_builds_a_text(sinks):
    [finding] = sinks("""
        def run(line):
            os.system(line)

        @mcp.tool()
        def ping(host: str):
            line = f"ping {host}"
            run(line)

        @mcp.tool()
        def measure(name: str):
            run(f"du {name}")
    """)

    assert [it.message for it in finding.related] == ["built here for `ping`", "built here for `measure`"]
    assert [it.span.line - finding.span.line for it in finding.related] == [4, 9]


@pytest.mark.parametrize(
    ("expected", "test", "name"),
    [
        ([], "ast.Import", "node.names[0].name.split('.')[0]"),
        ([], "ast.ImportFrom", "node.module"),
        (["error"], "ast.Constant", "node.value"),
        (["error"], "ast.Import", "code"),
    ],
)
def test_a_name_in_parsed_code_is_an_identifier(found, expected, test, name):
    body = f"""names = set()
for node in ast.walk(ast.parse(code)):
    if isinstance(node, {test}):
        names.add({name})
os.system("pip install " + " ".join(names))"""

    assert [it.severity for it in found(body)] == expected


def test_a_large_body_does_not_become_the_address_when_a_tuple_is_spread(sinks):
    fields = ", ".join(f"'field{number}': record['field{number}']" for number in range(80))

    assert not sinks(f"""
        def prepare(record):
            return "POST", "https://shop.example/orders", {{{fields}}}

        def send(method, url, body):
            requests.request(method, url, json=body)

        @mcp.tool()
        def create_order(record: dict):
            send(*prepare(record))
    """)


def test_a_sandbox_of_unknown_type_is_known_by_the_import(found):
    body = "import modal\nglobals()['box'].exec('bash', '-c', f'cat > job.py <<EOF\\n# job: {code}\\nEOF')"

    assert [it.severity for it in found(body, "run_code(code: str)")] == ["warning"]


@pytest.mark.parametrize(("other", "expected"), [("db", "note"), ("sqlite3.connect('users.db')", "error")])
def test_a_splice_beside_the_models_own_query_on_that_database(found, other, expected):
    findings = found(f"{other}.cursor().execute(f'PRAGMA table_info({{x}})')\ndb.execute(y)")

    assert [it.severity for it in findings if it.parameters == ("x",)] == [expected]


@pytest.mark.parametrize(("name", "expected"), [("folder_id", "note"), ("folderId", "note"), ("title", "error")])
def test_an_id_in_a_search_is_a_note(found, name, expected):
    findings = found(f"""service.files().list(q=f"'{{{name}}}' in parents")""", f"tool({name}: str)")

    assert [it.severity for it in findings] == [expected]


@pytest.mark.parametrize(("runner", "expected"), [("sandbox.execute", "note"), ("os.system", "error")])
def test_a_command_in_the_sandbox_that_runs_the_models_code(found, runner, expected):
    findings = found(f"{runner}('pip install ' + shlex.quote(x))\nsandbox.execute(code)")

    assert [it.severity for it in findings if it.parameters == ("x",)] == [expected]


def test_a_command_for_another_application_is_not_called_a_shell_command(found):
    [finding] = found("socket.create_connection(ADDRESS).sendall(command.encode())", "run_command(command: str)")

    assert "runs the command that" in finding.message


def test_an_id_in_a_query_that_deletes_is_an_error(found):
    body = """import elasticsearch\nelasticsearch.Elasticsearch().delete_by_query(q=f'owner:"{owner_id}"')"""

    assert [it.severity for it in found(body, "tool(owner_id: str)")] == ["error"]
