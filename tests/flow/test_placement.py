"""Where an argument stands in a command or an address, and which line is reported for it."""

import pytest


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("'git', 'rev-parse', '--verify', x", ""),
        ("'git', '-C', '/srv', 'merge-base', x, 'HEAD'", ""),
        ("'adb', 'connect', x", ""),
        ("'docker', 'inspect', x", ""),
        ("'docker', 'run', '--rm', x", ""),
        ("'docker', 'build', '-t', 'app', x", ""),
        ("'docker', 'run', x, 'alpine'", "argv"),
        ("'docker', 'compose', 'down', x", "argv"),
        ("'git', 'ls-remote', x, 'HEAD'", "argv"),
        ("'git', 'diff', x", "argv"),
        ("'git', x, 'status'", "argv"),
        ("'git', pick(), x", "argv"),
        ("'adb', 'shell', f'ls {x}'", "shell"),
    ],
)
def test_a_subcommand_needs_a_harmful_option(shown, words, expected):
    assert shown(f"subprocess.run([{words}])") == expected


@pytest.mark.parametrize(
    ("words", "launcher", "expected"),
    [
        ("'ssh', '-i', x, 'host', 'true'", "'sshpass', '-p', y", ""),
        ("'ssh', '-q', x, 'true'", "'sshpass', '-p', y", "argv"),
        ("'ssh', 'host', f'ls {x}'", "'sudo'", "shell"),
        ("'git', 'diff', x", "'firejail'", "argv"),
        ("'echo', 'hello', x", "'ssh', 'host'", "shell"),
    ],
)
def test_a_command_is_read_with_and_without_its_launcher(shown, words, launcher, expected):
    body = f"command = [{words}]\nif flag:\n    command = [{launcher}] + command\nsubprocess.run(command)"

    assert shown(body) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("client.get(x)", ""),
        ("client.get(urljoin('https://example.com', x))", "url"),
        ("client.get(y)", "url by design"),
    ],
)
def test_a_path_from_the_root_stays_below_the_base_url(shown, call, expected):
    body = f"if not x.startswith('/'):\n    return\n{call}"

    assert shown(body, "client = httpx.Client(base_url='https://example.com')") == expected


@pytest.mark.parametrize(("endpoint", "expected"), [("f'/users/{x}'", ""), ("x", "url")])
def test_a_retry_keeps_the_slash_that_ends_the_host(shown, endpoint, expected):
    helpers = """
        def request(endpoint, retries=True):
            if httpx.get(f"https://example.com{endpoint}").is_error and retries:
                request(endpoint, retries=False)
    """

    assert shown(f"request({endpoint})", helpers) == expected


def test_two_arguments_after_the_start_of_a_file_name(shown):
    assert shown("open(ROOT / f'report_{x}_{y}.txt', 'w')") == ""
    assert shown("open(ROOT / f'{x}_{y}.txt', 'w')") == "path"


def test_an_unknown_method_runs_the_argument_that_is_named_as_a_command(sinks):
    [finding] = sinks("""
        @mcp.tool()
        def work(session: str, folder: str, command: str):
            return box.exec_command(session, folder, command)
    """)

    assert finding.parameters == ("command",)


def test_a_function_that_is_handed_to_a_helper_is_reported_where_it_is_named(as_marked):
    as_marked("""
        async def in_thread(function, *given):
            return await asyncio.to_thread(function, *given)

        @mcp.tool()
        async def tool(name: str, host: str):
            await in_thread((ROOT / name).read_bytes)  # path
            await in_thread(os.system, f"ping {host}")  # shell
    """)


@pytest.mark.parametrize(("filters", "expected"), [("{'a': x, 'b': 'c', 'd': 1}", ""), ("{'a': x, 'b': table}", "sql")])
def test_a_string_never_takes_the_branch_for_other_types(shown, filters, expected):
    body = f"""
        filters = {{}}
        for key, value in {filters}.items():
            if flag:
                filters[key] = value
        for key, value in filters.items():
            if isinstance(value, str):
                value = "'" + value.replace("'", "''") + "'"
            db.execute(f"SELECT * FROM t WHERE {{key}} = {{value}}")
    """

    assert shown(body) == expected


def test_the_repeats_of_a_call_with_one_path_are_one_finding(sinks):
    [finding] = sinks("""
        @mcp.tool()
        def tool(x: str):
            path = ROOT / x
            try:
                return path.read_text()
            except UnicodeError:
                return path.read_text("latin-1")
    """)

    assert len(finding.merged) == 2


def test_a_launcher_that_depends_on_an_argument_of_the_command(shown):
    body = """
        command = ["ssh"]
        if x:
            command.extend(["-i", x])
        command.extend(["-q", items[0], "true"])
        if y and not x:
            command = ["sshpass", "-p", y] + command
        subprocess.run(command)
    """

    assert shown(body) == "argv"
