"""Flows that only a name, a merged record or an unread check suggests, each beside the true flow that is like it."""

import pytest

RUNNER = "import os\nclass ShellRunner:\n    def %s(self, line):\n        os.system('ls ' + line)\n"
PROJECT = """
class Project:
    def resolve(self, path):
        if ".." in Path(path).parts:
            raise ValueError
        %s
        return ROOT / path
"""


@pytest.mark.parametrize(
    ("receiver", "method", "severity"),
    [
        ("conn", "perform", "note"),
        ("app.cursor", "perform", "note"),
        ("app.runner", "perform", "error"),
        ("app.shells[0]", "perform", "error"),
        ("sh", "perform", "error"),
        ("conn", "list_folder", "error"),
    ],
)
def test_a_common_name_alone_does_not_pick_a_class(sinks, receiver, method, severity):
    source = f"""
        conn = app = sh = globals()[pick()]
        @mcp.tool()
        def tool(x: str):
            {receiver}.{method}(x)
    """

    assert [it.severity for it in sinks(source, {"work.py": RUNNER % method})] == [severity]


def test_an_unlikely_namesake_does_not_hide_the_librarys_sink(sinks):
    source = """
        @mcp.tool()
        def tool(x: str):
            conn = globals()[pick()]
            conn.execute(f"DROP TABLE {x}")
    """

    found = sinks(source, {"work.py": RUNNER % "execute"}, min_severity="warning")

    assert [it.rule for it in found] == ["sql-injection"]


@pytest.mark.parametrize(("test", "expected"), [("assert not Path(path).is_absolute()", ""), ("pass", "path")])
@pytest.mark.parametrize("use", ["open(project.resolve(x))", "project.resolve(x)\nopen(ROOT / x)"])
def test_the_checks_of_a_likely_namesake_count(shown, use, test, expected):
    assert shown(f"project = globals()[pick()]\n{use}", PROJECT % test) == expected


@pytest.mark.parametrize(("suffix", "expected"), [(".md", ""), (".", "path by design")])
def test_a_last_name_with_a_suffix_is_not_the_parent(shown, suffix, expected):
    assert shown(f"if x.endswith({suffix!r}):\n    ROOT.rglob(x.split('/')[-1])") == expected


@pytest.mark.parametrize(("test", "expected"), [("assert not Path(x).is_absolute()", ""), ("pass", "path")])
def test_the_folder_of_a_confined_path_may_be_made(shown, test, expected):
    assert shown(f"assert '..' not in Path(x).parts\n{test}\n(ROOT / x).parent.mkdir()") == expected


@pytest.mark.parametrize(("piece", "expected"), [("x.split('/')[1]", ""), ("Path(x).parts[0]", "path")])
def test_a_later_piece_of_a_path_is_one_name(shown, piece, expected):
    assert shown(f"assert '..' not in Path(x).parts\nopen(ROOT / {piece} / 'a', 'w')") == expected


@pytest.mark.parametrize(("trim", "expected"), [("strip().lstrip('/')", ""), ("lstrip('./')", "path")])
def test_a_check_of_a_path_that_was_trimmed_again(shown, trim, expected):
    helpers = f"def look(rel):\n    rel = rel.{trim}\n    if '..' in Path(rel).parts:\n        raise ValueError\n"

    assert shown("x = x.strip().lstrip('/')\nlook(x)\nopen(ROOT / x)", helpers) == expected


@pytest.mark.parametrize(
    ("start", "expected"), [("ms-settings:", ""), ("mailto:", ""), ("file:", "path"), ("C:/Users/", "path")]
)
def test_a_uri_is_not_a_path(shown, start, expected):
    assert shown(f"os.startfile(f'{start}{{x}}')") == expected


@pytest.mark.parametrize(
    ("key", "change", "expected"),
    [
        ("kind", "pass", {"run"}),
        ("kind", "JOBS[0]['kind'] = 'run'", {"run", "say"}),
        ("status", "pass", {"run", "say"}),
    ],
)
def test_a_kept_value_goes_only_where_its_tag_leads(sinks, key, change, expected):
    source = f"""
        JOBS = []
        @mcp.tool()
        def say(say: str):
            JOBS.append({{"{key}": "say", "body": say}})
        @mcp.tool()
        def run(run: str):
            JOBS.append({{"{key}": "run", "body": run}})
        @mcp.tool()
        def approve():
            {change}
        @mcp.tool()
        def work():
            for job in JOBS:
                if job["{key}"] == "run":
                    os.system("ls " + job["body"])
    """

    found = sinks(source, min_severity="warning")

    assert {name for it in found for part in it.merged or [it] for name in part.parameters} == expected


@pytest.mark.parametrize(
    ("ending", "count"), [("raise Down('Try later')", 0), ("raise Down(f'Failed: {error}')", 1), ("raise error", 1)]
)
def test_a_helper_that_raises_in_its_own_words_leaks_no_address(lint, ending, count):
    source = f"""
        import logging, os, httpx
        from mcp.server.fastmcp import FastMCP
        mcp = FastMCP("test")
        class Down(Exception): ...
        def fail(error):
            logging.error(f"Failed: {{error}}")
            {ending}
        def fetch():
            try:
                httpx.get("https://example.com/rates", params={{"api_key": os.environ["KEY"]}}).raise_for_status()
            except httpx.HTTPError as error:
                fail(error)
        @mcp.tool()
        def rate():
            try:
                fetch()
            except Down as error:
                return str(error)
    """

    assert sum("api_key" in it.message for it in lint({"server.py": source}, select="leaky-error")) == count


def test_another_definition_in_a_tool_class_does_not_run_its_method(lint):
    source = """
        import os
        class BuildTool:
            SCHEMA = {"type": "function", "function": {"name": "build", "description": "Build it.",
                "parameters": {"type": "object", "properties": {"target": {"type": "string"}}}}}
            DONE = {"type": "function", "function": {"name": "done", "description": "Finish.",
                "parameters": {"type": "object", "properties": {"reason": {"type": "string"}}}}}
            def execute(self, target=None, **kwargs):
                os.system(f"ls {target} {kwargs.get('flags')}")
    """

    assert [it.tools for it in lint({"tools.py": source}, select="shell-injection")] == [("build",)]
