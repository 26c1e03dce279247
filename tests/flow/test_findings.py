"""What a sink finding says."""

from pathlib import Path

import pytest

from schemalint.model.intents import AvoidShell, BindSql, UseSafeCall

SHARED = """
    def run(statement):
        return db.execute(statement).fetchall()

    @mcp.tool()
    def execute_sql(query: str):
        return run(query)

    @mcp.tool()
    def describe(table: str):
        statement = f"PRAGMA table_info({table})"
        return run(statement)
"""


def text_at(span):
    return Path(span.path).read_text().splitlines()[span.line - 1][span.column - 1 : span.end_column - 1]


def test_spliced_and_by_design_are_separate_findings_at_one_call(sinks):
    error, warning = sorted(sinks(SHARED), key=lambda finding: finding.severity)

    assert error.span == warning.span
    assert (error.severity, error.tools, error.group) == ("error", ("describe",), "")
    assert error.message == "the model can rewrite a database query through `table` in tool `describe`"
    assert (warning.severity, warning.tools) == ("warning", ("execute_sql",))
    assert warning.message == "tool `execute_sql` runs the query that the model gives as `query`"
    assert warning.group


def test_accepting_a_tool_by_design_leaves_the_spliced_argument(sinks):
    assert [finding.tools for finding in sinks(SHARED, accept_by_design=["sql-injection"])] == [("describe",)]


def test_approval_answers_a_risk_by_design_and_not_a_spliced_argument(as_marked):
    as_marked("""
        from agents import function_tool

        @function_tool(needs_approval=True)
        def tool(command: str, name: str):
            os.system(command)
            os.system("ls " + name)  # shell
    """)


def test_the_trace_runs_from_the_parameter_to_the_call(sinks):
    [finding] = sinks(SHARED, accept_by_design=["sql-injection"])

    assert [(text_at(step.span), step.message) for step in finding.trace] == [
        ("table", "the model chooses `table`"),
        ('f"PRAGMA table_info({table})"', "joined into a string"),
        ("run(statement)", "passed to `run` as `statement`"),
        ("db.execute(statement)", "run as a query by `db.execute`"),
    ]


def test_the_trace_through_a_helper_names_the_call_that_led_to_the_sink(sinks):
    [finding] = sinks("""
        def tidy(value):
            return value.strip()

        @mcp.tool()
        def tool(x: str):
            print(tidy(x))
            os.system("ls " + tidy(value=x))
    """)

    assert "tidy(x)" not in [text_at(step.span) for step in finding.trace]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ('db.execute(f"EXPLAIN QUERY PLAN {query}")', ["warning"]),
        ('db.execute(f"SELECT * FROM ({query}) LIMIT 10")', ["warning"]),
        ('db.execute(query.rstrip(";") + " LIMIT 10")', ["warning"]),
        ('db.execute(f"{query} LIMIT {name}")', ["note", "warning"]),
        ("db.execute(f\"SELECT * FROM t WHERE a LIKE '%{query}%'\")", ["error"]),
        ('os.system(f"kubectl {command}")', ["warning"]),
        ('os.system(f"cd /srv && {command}")', ["warning"]),
        ('os.system(f"kubectl get {name}")', ["error"]),
        ('subprocess.run(["kubectl", *shlex.split(command)])', ["warning"]),
        ('subprocess.run(["bash", "-c", command])', ["warning"]),
        ("open(name if os.path.isabs(name) else ROOT / name)", ["warning"]),
        ('open(name + ".docx")', ["warning"]),
    ],
)
def test_whether_running_the_argument_is_the_job(sinks, statement, expected):
    findings = sinks(f"@mcp.tool()\ndef tool(query: str, command: str, name: str):\n    {statement}")

    assert sorted(finding.severity for finding in findings) == expected


@pytest.mark.parametrize(
    ("connection", "paramstyle", "placeholder"),
    [
        ("sqlite3.connect('')", "qmark", "= ?"),
        ("psycopg.connect()", "format", "= %s"),
        ("asyncpg.Pool()", "dollar", "= $1"),
    ],
)
def test_help_and_fix_fit_the_driver(sinks, connection, paramstyle, placeholder):
    [finding] = sinks(f"""
        import asyncpg, psycopg

        @mcp.tool()
        def tool(x: str):
            {connection}.execute(f"SELECT a FROM t WHERE b = '{{x}}'")
    """)
    [intent] = finding.fix.intents

    assert placeholder in finding.help
    assert (type(intent), intent.paramstyle) == (BindSql, paramstyle)


@pytest.mark.parametrize(
    ("description", "statement", "expected"),
    [
        ("List a folder.", 'os.system("ls " + x)', AvoidShell),
        ("Load a document.", "yaml.load(x, yaml.Loader)", UseSafeCall),
        ("Parse a Python list literal.", "eval(x)", UseSafeCall),
        ("Calculate an expression and give JSON.", "eval(x)", None),
        ("Run a command.", "os.system(x)", None),
    ],
)
def test_a_fix_is_offered_only_where_it_keeps_the_tool_working(sinks, description, statement, expected):
    [finding] = sinks(f'@mcp.tool()\ndef tool(x: str):\n    "{description}"\n    {statement}')

    assert (finding.fix and type(finding.fix.intents[0])) == expected


def test_a_table_name_is_not_told_to_be_bound(sinks):
    [finding] = sinks("@mcp.tool()\ndef tool(name: str):\n    db.execute(f'PRAGMA table_info({name})')")

    assert "cannot be bound" in finding.help
