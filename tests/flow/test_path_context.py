"""A path finding is said once, at the level that the code around it supports."""

import textwrap

import pytest


@pytest.fixture
def found(sinks):
    def run(body, helpers="", **settings):
        tool = "\n@mcp.tool()\ndef tool(x: str, y: str):\n" + textwrap.indent(textwrap.dedent(body).strip(), "    ")
        return sinks(textwrap.dedent(helpers) + tool, **settings)

    return run


def levels(findings):
    return sorted(finding.severity for finding in findings)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        pytest.param("open(f'Invalid paper id: {x}')", [], id="error-text"),
        pytest.param("open(f'Could not download {x}')", [], id="sentence"),
        pytest.param("open(f'My Notes/{x}')", ["error"], id="folder-with-a-space"),
        pytest.param("Path(x).glob(f'*{y}')", ["warning"], id="folder-is-the-models"),
        pytest.param("open(x)\nROOT.glob(f'*{y}')", ["error", "warning"], id="folder-is-fixed"),
        pytest.param("open(ROOT / x / 'SKILL.md')", ["warning"], id="fixed-name"),
        pytest.param("open(ROOT / x / y)", ["error"], id="chosen-name"),
        pytest.param("open(ROOT / x / f'{y}.md')", ["error"], id="fixed-ending"),
        pytest.param("open(x)\nos.listdir(ROOT / Path(x).name)", ["note", "warning"], id="last-name-of-a-free-path"),
        pytest.param("os.listdir(ROOT / Path(x).name)", ["error"], id="last-name"),
        pytest.param("os.open(x.split('/')[1], os.O_NOFOLLOW, dir_fd=FD)", ["note"], id="descriptor-walk"),
        pytest.param("os.open(x, os.O_RDONLY, dir_fd=FD)", ["warning"], id="descriptor-alone"),
        pytest.param("os.open(x, os.O_NOFOLLOW, dir_fd=FD)", ["warning"], id="whole-path-at-a-descriptor"),
    ],
)
def test_levels(found, body, expected):
    assert levels(found(body, min_severity="note")) == expected


def test_a_fixed_name_is_in_the_message(found):
    [finding] = found("open(ROOT / x / 'SKILL.md')")

    assert finding.message.startswith("the model can reach a `SKILL.md` outside the intended folder")


@pytest.mark.parametrize(("checked", "expected"), [("path", []), ("other", ["error"])])
def test_a_check_holds_for_a_name_that_was_reworked_many_times(found, checked, expected):
    body = f"""
        name = x
        while acme.is_long(name):
            name = acme.shorten(acme.fold(name)[:90])[1:]
        path = (ROOT / name).resolve()
        other = (ROOT / "a" / name[:2]).resolve()
        if not {checked}.is_relative_to(ROOT):
            raise ValueError
        open(path)
    """

    assert levels(found(body)) == expected


@pytest.mark.parametrize(("call", "expected"), [("send(x)", ["error"]), ("send(x, markup=1)", []), ("send(x, 1)", [])])
def test_a_namesake_must_take_the_arguments(found, call, expected):
    helpers = "class Journal:\n    def send(self, name):\n        open(ROOT / name)\n"

    assert levels(found(f"globals()['bot'].{call}", helpers)) == expected


def test_each_call_after_a_join_points_at_it(found):
    first, second = found("path = ROOT / x\npath.write_text('')\npath.chmod(0o600)")

    assert first.related == second.related
    assert [(it.span.line - first.span.line, it.message) for it in first.related] == [
        (-1, "check the path once it is joined")
    ]


def test_the_tools_behind_one_faulty_check_are_one_finding(sinks):
    [finding] = sinks("""
        def inside(name):
            path = (ROOT / name).resolve()
            if not str(path).startswith(str(ROOT)):
                raise ValueError(name)
            return path

        @mcp.tool()
        def read(name: str):
            return inside(name).read_text()

        @mcp.tool()
        def write(name: str):
            inside(name).write_text("")
    """)

    assert finding.tools == ("read", "write")
    assert [it.message for it in finding.related] == ["`name` is checked here", "also here"]
