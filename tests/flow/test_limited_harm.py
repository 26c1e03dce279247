"""Calls that an argument reaches, where it can do little or is meant to do what it does."""

import pytest

BIGQUERY = "from google.cloud import bigquery\nclient = bigquery.Client()"


@pytest.mark.parametrize(("flag", "expected"), [("True", ""), ("False", "sql by design"), ("flag", "sql by design")])
def test_a_dry_run_runs_nothing(shown, flag, expected):
    assert shown(f"client.query(x, job_config=bigquery.QueryJobConfig(dry_run={flag}))", BIGQUERY) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("'get', 'values', x, '-n', y", ""),
        ("'--kube-context', y, 'test', x", ""),
        ("'repo', 'add', x, y", ""),
        ("'status', *items", "argv"),
        ("'template', x, y", "argv"),
    ],
)
def test_an_option_leaves_a_command_without_its_operand(shown, words, expected):
    assert shown(f"subprocess.run(['helm', {words}])") == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("return data['updated'] > now()", ""),
        ("return Table.model_validate(data.get('table'))", ""),
        ("return data", "path"),
        ("return json.dumps(data)", "path"),
        ("return data[y]", "path"),
        ("return data['token']", "path"),
        ("return data['name'], file.read()", "path"),
    ],
)
def test_a_file_of_which_only_named_fields_are_read(shown, use, expected):
    assert shown(f"with open(ROOT / f'{{x}}.json') as file:\n    data = json.load(file)\n    {use}") == expected


@pytest.mark.parametrize(("name", "expected"), [("x / 'rows.csv'", ""), ("x / 'tokens.csv'", "path"), ("x", "path")])
def test_a_fixed_name_that_a_library_parses(shown, name, expected):
    assert shown(f"return len(pandas.read_csv(ROOT / {name}))", "import pandas") == expected


@pytest.mark.parametrize(
    ("description", "statement", "severity"),
    [
        ("A SQL WHERE clause.", "SELECT * FROM t WHERE {part}", "warning"),
        ("Order expression, such as `a DESC`.", "SELECT * FROM t ORDER BY {part}", "warning"),
        ("A name for the WHERE clause.", "SELECT * FROM t WHERE name = '{part}'", "error"),
        ("The column to sort by.", "SELECT * FROM t ORDER BY {part}", "error"),
        ("The column for the ORDER BY clause.", "SELECT * FROM t ORDER BY {part}", "error"),
    ],
)
def test_a_parameter_that_is_offered_as_sql_is_by_design(sinks, description, statement, severity):
    [finding] = sinks(f"""
        @mcp.tool()
        def rows(part: Annotated[str, Field(description="{description}")]):
            db.execute(f"{statement}")
    """)

    assert finding.severity == severity


def test_a_whole_subquery_is_by_design(sinks):
    [finding] = sinks("""
        @mcp.tool()
        def rows(sql: str):
            db.execute(f"SELECT * FROM Summarise(ON ({sql}) AS given) AS result")
    """)

    assert finding.by_design


def test_a_retry_is_folded_and_a_write_is_not(shown):
    assert shown("path = ROOT / x\npath.read_text()\npath.read_text()\npath.write_text('')") == "path, path"


@pytest.mark.parametrize(("tools", "expected"), [(10, 10), (11, 1)])
def test_options_all_over_a_server_are_one_habit(sinks, tools, expected):
    tool = "@mcp.tool()\ndef diff{}(ref: str):\n    subprocess.run(['git', 'diff', ref])\n"

    assert len(sinks("".join(map(tool.format, range(tools))))) == expected


@pytest.mark.parametrize(("pattern", "expected"), [("[a-z][a-z.]*", ""), ("[a-z.]+", "path")])
def test_a_name_that_cannot_be_the_parent_stays_so_in_its_folder(shown, pattern, expected):
    body = f"if re.fullmatch('{pattern}', x):\n    (ROOT / x / 'profile.json').parent.mkdir()"

    assert shown(body) == expected


def test_a_cut_can_bring_the_parent_out_again(shown):
    assert shown("if re.fullmatch('[a-z][a-z.]*', x):\n    (ROOT / x[1:] / 'notes').write_text('')") == "path"


@pytest.mark.parametrize(
    ("check", "client", "expected"),
    [
        ("blocked(address)", "httpx", ""),
        ("False", "httpx", "url by design"),
        ("blocked(address)", "requests", "url by design"),
    ],
)
def test_an_address_that_is_checked_and_pinned(shown, check, client, expected):
    body = f"""
        address = socket.gethostbyname(urlparse(x).hostname)
        if {check}:
            raise ValueError("refused")
        {client}.get(urlparse(x)._replace(netloc=address).geturl())
    """

    assert shown(body) == expected
