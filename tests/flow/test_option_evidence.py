"""An option is an error only where the program is known to have a harmful one, and the value can be it."""

import pytest

E, N = ["error"], ["note"]


@pytest.fixture
def levels(sinks):
    def run(body, helpers=""):
        tool = "@mcp.tool()\ndef tool(x: str, files: list[str], table: dict):\n    "
        findings = sinks(helpers + tool + body.replace("\n", "\n    "))
        return [it.severity for it in findings if it.rule == "argument-injection"]

    return run


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("'git', 'log', x", E),
        ("shutil.which('rg'), x", E),
        ("shutil.which('rg') or 'rg', '-n', x", E),
        ("os.environ.get('GIT', '/usr/bin/git'), 'show', x", E),
        ("'make', x", E),
        ("'kubectl', 'logs', x", E),
        ("'sudo', 'systemctl', 'status', x", E),
        ("'timeout', '5', 'curl', x", E),
        ("sys.executable, '-m', 'pip', 'install', x", E),
        ("'node', x", E),
        ("'gdb', '-batch', 'app', x", E),
        ("'ping', '-c', '1', x", N),
        ("'touch', x", N),
        ("'acme', *files", N),
        ("settings.program, x", N),
        ("'sudo', 'acme', x", N),
        ("'npx', 'acme', x", N),
        ("'kinit', '-r', x, 'me'", N),
        ("'mysql', '-r', x", N),
        ("sys.executable, str(ROOT / 'dialog.py'), x", N),
        ("'node', str(ROOT / 'bridge.js'), 'get', x", N),
        ("'bash', 'deploy.sh', x", N),
        ("'curl', json.dumps({'a': x})", []),
        ("'curl', json.dumps(table, indent=2)", []),
        ("'curl', repr(files)", []),
        ("'curl', str([x])", []),
        ("'curl', str({'a': x})", []),
        ("'curl', json.dumps(x)[1:-1]", E),
        ("'curl', json.dumps(x).strip('\"')", E),
        ("'curl', str(files[0])", E),
    ],
)
def test_the_program_and_the_place_set_the_level(levels, words, expected):
    assert levels(f"subprocess.run([{words}])") == expected


def test_a_value_that_is_split_is_an_error_for_any_program(sinks):
    [finding] = sinks("@mcp.tool()\ndef play(x: str):\n    subprocess.run(shlex.split(f'acme location={x}'))")

    assert finding.severity == "error"
    assert "build a list" in finding.help


def test_a_shell_takes_the_quotes_of_a_literal_away(levels):
    assert levels("if re.fullmatch(r'[\\w-]+', x):\n    os.system(f'git log {x!r}')") == E


@pytest.mark.parametrize(("template", "expected"), [("'status', '{unit}'", E), ("'status', '--', '{unit}'", [])])
def test_the_first_word_of_a_filled_template_is_the_program_alone(levels, template, expected):
    helpers = f"""
TEMPLATE = ('systemctl', {template})
def fill(template, **values):
    return tuple(word.format(**values) for word in template)
def run(command):
    subprocess.run(['git', 'help', command[0]])
    subprocess.run([shutil.which(command[0]), *command[1:]])
"""
    assert levels("run(list(fill(TEMPLATE, unit=x)))", helpers) == expected


def test_one_value_in_two_commands_is_one_finding(levels):
    assert levels("subprocess.run(['git', 'fetch', x])\nsubprocess.run(['git', 'log', x])") == E


def test_an_absolute_path_is_no_option(levels):
    assert levels("if Path(x).is_absolute():\n    subprocess.run(['find', x])") == []
    assert levels("if not Path(x).is_absolute():\n    subprocess.run(['find', x])") == E


@pytest.mark.parametrize(("refused", "expected"), [("-", []), ("~", E)])
def test_a_validator_sees_the_text_before_it_is_a_path(sinks, refused, expected):
    findings = sinks(f"""
        from pydantic import BeforeValidator

        def checked(text):
            if text.startswith("{refused}"):
                raise ValueError(text)
            return text

        @mcp.tool()
        def tool(folder: Annotated[Path, BeforeValidator(checked)]):
            subprocess.run(["find", str(folder)])
    """)

    assert [it.severity for it in findings if it.rule == "argument-injection"] == expected
