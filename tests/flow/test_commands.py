"""How the built-in models of programs, and of the libraries that start them, read an argument."""

import pytest

# `X` is the tool's argument.
COMMANDS = [
    ("argv", "git fetch -n X"),
    ("argv", "git -C repo diff -b X"),
    ("argv", "git branch -m X"),
    ("argv", "git log --format X"),
    ("argv", "git shortlog -s -n X"),
    ("argv", "git blame -e X"),
    ("", "git log -n X"),
    ("", "git checkout -b X"),
    ("", "git worktree add -b X folder"),
    ("", "git stash push -m X"),
    ("", "git tag -a v1 -m X"),
    ("", "git branch --merged X"),
    ("argv", "gh pr merge --squash X"),
    ("", "gh issue create --title X"),
    ("argv", "grep -G X ."),
    ("argv", "ag -f X"),
    ("", "rg --type-not X word"),
    ("argv", "rsync -P X backup"),
    ("", "scp -i X a b"),
    ("argv", "zip -e X a"),
    ("argv", "cp -P X b"),
    ("", "tar -czvf X data"),
    ("", "curl --json X https://example.com"),
    ("argv", "docker run -t X"),
    ("", "docker build -t X ."),
    ("", "docker stop -t X web"),
    ("argv", "kubectl exec -t X -- ls"),
    ("argv", "kubectl logs -p X"),
    ("argv", "helm install --generate-name X"),
    ("", "journalctl -t X"),
    ("argv", "systemctl enable --now X"),
    ("argv", "ansible-playbook --diff X"),
    ("", "ansible-playbook --skip-tags X site.yml"),
    ("", "checkov --check X"),
    ("", "ssh -S X box uptime"),
    ("shell by design", "bash --norc -c X"),
    ("shell by design", "bash -lc X"),
    ("argv by design", "kubectl exec web -- X"),
    ("", "npx prettier -- X"),
    ("eval by design", "python3.12 -c X"),
    ("eval by design", "node -p X"),
    ("eval by design", "perl -ne X"),
    ("eval by design", "php -r X"),
    ("sql by design", "psql -tAc X"),
    ("sql by design", "mariadb -Ne X"),
]
CALLS = [
    ("argv", "git.Repo().git.branch('-m', x)"),
    ("argv", "git.Repo().git.blame('-e', x)"),
    ("argv", "git.Repo().git.cherry_pick('-n', x)"),
    ("", "git.Repo().git.log('-n', x)"),
    ("argv", "git.Repo().iter_commits(x)"),
    ("argv", "git.Repo().blame(x, 'a')"),
    ("", "git.Repo().iter_commits('main', paths=x)"),
    ("argv", "pexpect.spawn(f'ping {x}')"),
    ("shell", "pexpect.spawn('bash', ['-c', f'ping {x}'])"),
    ("", "pexpect.spawn('grep', ['-e', x])"),
    ("shell", "docker.from_env().containers.run('a', ['sh', '-c', f'ls {x}'])"),
    ("argv", "docker.APIClient().create_container('a', f'ls {x}')"),
    ("", "docker.from_env().networks.create('a', x)"),
    ("shell", "adbutils.adb.device().shell(f'ls {x}')"),
    ("", "adbutils.adb.device().shell(['ls', x])"),
    ("shell", "winrm.Session('a').run_ps(script=f'ls {x}')"),
    ("shell", "netmiko.ConnectHandler().send_config_set([f'hostname {x}'])"),
    ("argv", "pypandoc.convert_text('a', 'html', extra_args=items)"),
    ("", "pypandoc.convert_text('a', 'html', extra_args=['--metadata', f'title={x}'])"),
]


@pytest.mark.parametrize(("kind", "command"), COMMANDS)
def test_command(verdict, kind, command):
    words = ", ".join("x" if word == "X" else repr(word) for word in command.split())

    assert verdict(f"subprocess.run([{words}])") == kind


@pytest.mark.parametrize(("kind", "call"), CALLS)
def test_call(verdict, kind, call):
    assert verdict(f"import {call.partition('.')[0]}\n{call}") == kind


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("shell by design", "os.environ['SHELL'], '-c', x"),
        ("", "os.environ['PING'], '-c', x, 'localhost'"),
        ("", "'counter', '-c', x"),
    ],
)
def test_a_program_of_unknown_name_may_be_a_shell(verdict, kind, words):
    assert verdict(f"subprocess.run([{words}])") == kind


def test_a_script_that_one_helper_writes_and_another_runs(as_marked):
    as_marked("""
        import tempfile

        def save(source):
            descriptor, path = tempfile.mkstemp(suffix=".py")
            with os.fdopen(descriptor, "w") as file:
                file.write(source)
            return path

        @mcp.tool()
        def run_code(code: str):
            subprocess.run([sys.executable, save(code)])  # eval by design

        @mcp.tool()
        def count_words(text: str):
            subprocess.run([sys.executable, "count.py", save(text)])
    """)


def test_command_that_repeats_its_first_words_is_judged_in_time(sinks):
    found = sinks(f"""
        @mcp.tool()
        def tool(x: str):
            subprocess.run([{'"sh", "-c", "true", ' * 20} "sh", "-c", "ls " + x])
    """)
    assert [it.rule for it in found] == ["shell-injection"]
