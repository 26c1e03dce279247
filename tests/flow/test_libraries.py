"""The built-in models, and the calls that only look like theirs."""

import pytest

SINKS = [
    ("sql", "import aiosqlite\nasync with aiosqlite.connect('a') as c:\n    await c.execute('A ' + x)"),
    ("sql", "import psycopg2\npsycopg2.connect('').cursor().execute(query='A ' + x)"),
    ("sql", "from psycopg import sql, connect\nconnect('').execute(sql.SQL('A {}').format(sql.SQL(x)))"),
    ("sql", "import pymysql\npymysql.connect().cursor().executemany('A ' + x, [])"),
    ("sql", "from sqlalchemy import text\nq = text('A ' + x).bindparams(a=1)\nunknown.execute(q)"),
    ("sql", "from sqlalchemy import text\nunknown.query(User).order_by(text('a ' + x))"),
    ("sql", "from django.db import connection\nconnection.cursor().execute('A ' + x)"),
    ("sql", "User.objects.raw('SELECT * FROM t WHERE a = ' + x)"),
    ("sql", "import neo4j\nwith neo4j.GraphDatabase.driver('').session() as s:\n    s.run('A ' + x)"),
    ("sql", "unknown.run(f'MATCH (n:{x}) RETURN n')"),
    ("sql", "from azure.kusto.data import KustoClient\nKustoClient('').execute('db', 'T | where a == ' + x)"),
    ("sql", "import boto3\nboto3.client('rds-data').execute_statement(**{'sql': 'A ' + x})"),
    ("sql", "from google.cloud import bigquery\nbigquery.Client().query('A ' + x)"),
    ("sql", "import rare_driver\nrare_driver.connect().execute(f'SELECT a FROM {x}')"),
    ("sql", "subprocess.run(['psql', '-c', 'A ' + x])"),
    ("sql by design", "cursor = unknown()\ncursor.execute(x)"),
    ("shell", "import asyncssh\nawait (await asyncssh.connect('h')).run('ls ' + x)"),
    ("shell", "from fabric import Connection\nConnection('h').sudo('ls ' + x)"),
    ("shell", "options = {'shell': True}\nsubprocess.Popen('ls ' + x, **options)"),
    ("shell", "await asyncio.to_thread(subprocess.run, 'ls ' + x, shell=True)"),
    ("argv", "import git\ngit.Repo('.').git.checkout(x)"),
    ("argv", "import anyio\nawait anyio.run_process(['tar', '-cf', 'a.tar', x])"),
    ("eval", "subprocess.run([sys.executable, '-c', f'print({x})'])"),
    ("eval", "import pandas\npandas.read_csv('a').query(f'a == {x}')"),
    ("eval by design", "import sympy\nsympy.sympify(x)"),
    ("eval by design", "exec(compile(x, '', 'exec'))"),
    ("path", "import docx\ndocx.Document().save(f'out/{x}.docx')"),
    ("path", "import openpyxl\nopenpyxl.load_workbook(filename=ROOT / x)"),
    ("path", "from PIL import Image\nImage.open('a').convert('L').save(ROOT / x)"),
    ("path", "ROOT.joinpath('a', x).with_suffix('.md').open()"),
    ("path", "await asyncio.to_thread((ROOT / x).read_text)"),
    ("path", "(ROOT / 'a').rename(ROOT / x)"),
    ("path", "(Path(os.environ['HOME']) / x).mkdir()"),
    ("path by design", "import fitz\nfitz.open(x)"),
    ("path by design", "open(os.path.join(x, y))"),
    ("path by design", "Path(x).expanduser().resolve().write_text(y)"),
    ("url by design", "requests.Session().request('GET', x)"),
    ("url by design", "httpx.Client(base_url='https://example.com').get(x)"),
    ("url by design", "from selenium import webdriver\nwebdriver.Chrome().get(x)"),
    (
        "url by design",
        "from playwright.async_api import async_playwright\nasync with async_playwright() as p:\n"
        "    await (await (await p.chromium.launch()).new_page()).goto(x)",
    ),
    ("url", "unknown.get(f'http://{x}:8080/')"),
    ("template by design", "from mako.template import Template\nTemplate(x)"),
    ("template by design", "from flask import render_template_string\nrender_template_string(x)"),
    ("deserialize", "import io\npickle.load(io.BytesIO(bytes.fromhex(x)))"),
    ("deserialize", "import joblib\njoblib.load(x)"),
    ("deserialize, path by design", "import numpy\nnumpy.load(x, allow_pickle=True)"),
    ("sql", "import rare_driver\nrare_driver.connect().cursor().execute('A ' + x)"),
    ("sql by design", "import rare_driver\nconn = rare_driver.connect()\nconn.execute(x)"),
    ("sql", "unknown.query(f'SHOW TABLES FROM {x}')"),
    ("sql", "import lancedb\nlancedb.connect('a').open_table('t').delete(f\"a = '{x}'\")"),
    ("sql", "import lancedb\nlancedb.connect('a').open_table('t').search(y).where(f\"a = '{x}'\")"),
    ("sql", "import pymilvus\npymilvus.MilvusClient().query('t', filter=f'a == {x}')"),
    ("sql", "import ldap3\nldap3.Connection('a').search('dc=a', f'(cn={x})')"),
    ("eval by design", "import redis\nredis.Redis().function_load(x)"),
    ("eval by design", "import sympy\nsympy.lambdify('a', x)"),
    ("path", "unknown.shapes.add_picture(f'images/{x}')"),
    ("path", "import frontmatter\nfrontmatter.load(ROOT / x)"),
    ("path", "import ffmpeg\nffmpeg.input('a').output(f'out/{x}').run()"),
    ("path", "import docker\ndocker.from_env().images.build(path=f'/srv/{x}')"),
    ("path by design", "import docker\ndocker.from_env().containers.run('a', volumes={x: {'bind': '/data'}})"),
    ("path by design", "import asyncssh\nawait (await (await asyncssh.connect('h')).start_sftp_client()).get('a', x)"),
    ("path by design", "import asyncpg\nawait (await asyncpg.connect()).copy_from_table('t', output=x)"),
    ("path by design", "import slack_sdk\nslack_sdk.WebClient().files_upload_v2(file=x)"),
    ("path by design", "import telethon\nawait telethon.TelegramClient().send_file('a', x)"),
    ("path by design", "import fitz\nfitz.open('a')[0].insert_image(None, filename=x)"),
    ("path by design", "from playwright.sync_api import Page\nPage().locator('a').set_input_files(x)"),
    ("url by design", "import httpx2\nhttpx2.get(x)"),
    ("url by design", "import pymongo\npymongo.MongoClient(x)"),
    ("url", "import sqlalchemy\nsqlalchemy.create_engine(f'postgresql://{x}/a')"),
]
LOOK_ALIKES = [
    "import redis\nredis.Redis().pipeline().set(x, y).execute()",
    "import gql\ngql.Client().execute(x)",
    "unknown.execute(x)",
    "import chromadb\nchromadb.Client().get_collection('a').query(x)",
    "from sqlalchemy import select, orm\norm.Session().execute(select(User).where(User.name == x))",
    "from sqlalchemy import text\nunknown.execute(text('A :a').bindparams(a=x), {'b': y})",
    "import pandas\npandas.DataFrame().query('a == @x')",
    "httpx.get('https://example.com').json().get(x)",
    "requests.Session().headers.get(x)",
    "httpx.Client(headers={'a': x}).get('https://example.com', params={'b': y})",
    "httpx.Client(base_url='https://example.com').get(f'/users/{x}')",
    "from urllib.request import Request, urlopen\nurlopen(Request('https://example.com', data=x.encode()))",
    "os.environ.get(x)",
    "from openpyxl.utils.datetime import to_excel\nto_excel(x)",
    "open('log', 'a').write(x)",
    "(ROOT / 'a').write_text(x)",
    "x.replace('a', 'b')",
    "import io\nfrom PIL import Image\nImage.open(io.BytesIO(base64.b64decode(x)))",
    "subprocess.run(['ls'], cwd='.', env={'A': x}, input=y)",
    "subprocess.run(['echo', x])",
    "import git\ngit.Repo('.').git.log(author=x)",
    "import joblib\njoblib.load(ROOT / os.path.basename(x))",
    "import torch\ntorch.load('model.pt', map_location=x)",
    "jinja2.Environment().get_template('a').render(x=x)",
    "import fitz\nfitz.open(stream=base64.b64decode(x), filetype='pdf')",
    "import lancedb\nlancedb.connect('a').open_table('t').search(x)",
    "import ldap3\nldap3.Connection('a').search('dc=a', f'(cn={ldap3.utils.conv.escape_filter_chars(x)})')",
    "import slack_sdk\nslack_sdk.WebClient().files_upload_v2(filename=x, content=y)",
    "import io, pytesseract, PIL.Image\npytesseract.image_to_string(PIL.Image.open(io.BytesIO(base64.b64decode(x))))",
    "from playwright.sync_api import Page\nPage().set_input_files(x, 'a')",
    "import sqlalchemy\nsqlalchemy.create_engine(f'postgresql://db/{x}')",
    "import redis\nredis.Redis().eval('return ARGV[1]', 0, x)",
]


@pytest.mark.parametrize(("kind", "body"), SINKS)
def test_sink(verdict, kind, body):
    assert verdict(body) == kind


@pytest.mark.parametrize("body", LOOK_ALIKES)
def test_look_alike(verdict, body):
    assert verdict(body) == ""


def test_a_project_method_named_like_a_sink_is_read_and_not_guessed(verdict):
    helpers = "class Plan:\n    def execute(self, step):\n        print(step)\nconn = Plan()"

    assert verdict("conn.execute(f'SELECT a FROM {x}')", helpers) == ""
