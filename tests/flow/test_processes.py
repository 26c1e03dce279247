"""What a started program does with its input, its folder and its operands."""

import pytest

HELPERS = """
    PIPE = subprocess.PIPE

    def start(*words):
        return subprocess.Popen(list(words), stdin=PIPE)

    class Console:
        def __init__(self):
            self.process = subprocess.Popen(["bash"], stdin=PIPE)

        def type(self, line):
            self.process.stdin.write(line)

    console = Console()
"""
INPUTS = [
    ("shell", "subprocess.Popen(['sh'], stdin=PIPE).communicate(f'ls {x}')"),
    ("shell", "start('pwsh', '-Command', '-').communicate(input=f'dir {x}')"),
    ("shell by design", "console.type(x)"),
    ("shell by design", "subprocess.Popen('bash -s', shell=True, stdin=PIPE).communicate(x)"),
    ("shell", "import pexpect\npexpect.spawn('bash').sendline(f'ls {x}')"),
    ("eval by design", "start(sys.executable).communicate(x.encode())"),
    ("eval", "start('osascript', '-').communicate(f'say \"{x}\"')"),
    ("sql", "process = await asyncio.create_subprocess_exec('psql', 'shop')\nawait process.communicate(f'DROP {x}')"),
    ("sql", "subprocess.run(['sqlite3', 'shop.db', f'DROP TABLE {x}'])"),
    ("shell", "subprocess.run(['tmux', 'send-keys', '-t', 'main', f'ls {x}', 'Enter'])"),
    ("eval", "subprocess.run(['awk', f'/{x}/', 'log'])"),
    ("shell", "subprocess.run(['pwsh', '-EncodedCommand', base64.b64encode(f'dir {x}'.encode()).decode()])"),
    ("", "subprocess.run(['sh', '-c', f'echo {base64.b64encode(x.encode()).decode()}'])"),
    ("", "subprocess.run(['tmux', 'send-keys', '-t', x, 'C-c'])"),
    ("", "subprocess.run(['awk', '-v', f'name={x}', '$1 == name', 'log'])"),
    ("", "start('wc', '-l').communicate(x)"),
    ("", "start(sys.executable, unknown()).communicate(x)"),
    ("", "start('sh').communicate('ls -- ' + shlex.quote(x))"),
    ("", "start('sh', '-c', 'sort').communicate(x)"),
]
PLACES = [
    ("path", "subprocess.run(['make'], cwd=ROOT / x)"),
    ("path by design", "await asyncio.create_subprocess_exec('make', cwd=x)"),
    ("shell by design", "subprocess.run(x, shell=True, cwd=y)"),
    ("path", "subprocess.run(['make'], cwd=ROOT / os.path.basename(x))"),
    ("", "subprocess.run(['make'], cwd=ROOT / f'job-{os.path.basename(x)}')"),
    ("path", "subprocess.run(['rm', '-rf', f'/srv/sites/{x}'])"),
    ("path", "subprocess.run(['tail', '-100', ROOT / x])"),
    ("path by design", "subprocess.run(['cat', '--', x])"),
    ("argv, path by design", "subprocess.run(['cat', x])"),
    ("", "subprocess.run(['tail', '-n', x, 'log'])"),
    ("", "subprocess.run(['cp', f'--suffix={x}', 'a', 'b'])"),
    ("url by design", "subprocess.run(['curl', '--', x])"),
    ("path", "subprocess.run(['curl', '-o', f'out/{x}', 'https://example.com'])"),
    ("", "subprocess.run(['curl', '-H', x, f'https://example.com/{y}'])"),
    ("", "subprocess.run(['osascript', ROOT / 'notify.scpt', x, y])"),
    ("", "subprocess.run(['osascript', '-e', 'on run argv', x])"),
    ("path", "subprocess.run(['osascript', ROOT / x])"),
]


@pytest.mark.parametrize(("kind", "body"), INPUTS + PLACES)
def test_process(verdict, kind, body):
    assert verdict(body, HELPERS) == kind
