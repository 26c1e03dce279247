import pytest
from loop_samples import APIS, loop

RULE = "unvalidated-arguments"
SPREAD = "result = HANDLERS[name](**ARGUMENTS)"
CAUGHT = f"try:\n    {SPREAD}\nexcept Exception as error:\n    result = str(error)"
FETCH = 'return requests.get("https://weather.example", params={"q": city}).text'
GUARDED = f"try:\n        {FETCH}\n    except Exception as error:\n        return str(error)"
MODEL = "import pydantic\nclass Weather(pydantic.BaseModel):\n    city: str\nMODELS = {'get_weather': Weather}\n"


@pytest.mark.parametrize("api", APIS)
def test_spread_into_the_function(lint, api):
    [finding] = lint(loop(api, SPREAD).replace(FETCH, GUARDED), RULE)

    assert finding.severity == "warning"
    assert "the definition of `get_weather` is not strict: a missing or invented argument" in finding.message


@pytest.mark.parametrize(
    "run",
    [
        CAUGHT,
        "result = HANDLERS[name](ARGUMENTS)",
        'result = get_weather(ARGUMENTS["city"])',
        'if name == "get_weather":\n    result = get_weather(city=ARGUMENTS.get("city"))',
    ],
)
def test_a_note_where_only_the_values_are_unchecked(lint, run):
    assert [finding.severity for finding in lint(loop(run=run), RULE)] == ["note"]


def test_a_parameter_that_the_schema_hides_can_still_be_set(lint):
    [finding] = lint(loop(run=CAUGHT).replace("def get_weather(city)", "def get_weather(city, as_admin=False)"), RULE)

    assert finding.severity == "warning"
    assert "the model can set `as_admin`" in finding.message


@pytest.mark.parametrize(
    ("run", "helpers"),
    [
        (f"{SPREAD}\njsonschema.validate(ARGUMENTS, SCHEMA)", ""),
        (f"validate(ARGUMENTS)\n{SPREAD}", "def validate(arguments):\n    pass"),
        (f"jsonschema.validate(question, SCHEMA)\n{SPREAD}", ""),
        ("result = run(name, ARGUMENTS)", "def run(tool, given):\n    return HANDLERS[tool](**given)"),
        ("result = run(name, **ARGUMENTS)", "def run(tool, **given):\n    return HANDLERS[tool](**given)"),
        (
            "result = HANDLERS[name](**parse(call))",
            "def parse(c):\n    return json.loads(c.function.arguments or '{}')",
        ),
        ("result = get_weather(**parse(ARGUMENTS))", "def parse(given):\n    return {'city': given.get('city')}"),
        (
            "[result] = question.pool.map(run, [call])",
            "def run(c):\n    return HANDLERS[c.function.name](**json.loads(c.function.arguments))",
        ),
        ("result = HANDLERS[name](**{**ARGUMENTS, 'user': question})", ""),
    ],
)
def test_what_is_no_validation(lint, run, helpers):
    source = loop(run=run, helpers=helpers).replace(FETCH, GUARDED)

    assert [finding.severity for finding in lint(source, RULE)] == ["warning"]


def test_one_handler_is_one_warning(lint):
    findings = lint(loop(run=SPREAD), f"{RULE},unhandled-tool-error")

    assert [finding.rule for finding in findings if finding.severity == "warning"] == ["unhandled-tool-error"]


@pytest.mark.parametrize(
    "source",
    [
        loop(run=SPREAD).replace(FETCH, "return 'Sunny'"),
        loop(run=SPREAD).replace(FETCH, GUARDED).replace('"content": question', '"content": "Weather in Bonn?"'),
        loop(run=CAUGHT.replace("result = str(error)", "break")).replace(FETCH, GUARDED),
    ],
    ids=["stub", "fixed-prompt", "caught"],
)
def test_a_note_where_a_crash_costs_little(lint, source):
    assert [finding.severity for finding in lint(source, RULE)] == ["note"]


def test_strict_mode_is_offered_only_where_it_is_known_to_exist(lint):
    [known] = lint(loop(run=SPREAD), RULE)
    [other] = lint(loop(run=SPREAD).replace("client.chat.completions.create", "ollama.chat"), RULE)

    assert "strict" in known.help
    assert "strict" not in other.help + other.message


@pytest.mark.parametrize(
    "run",
    [
        f"jsonschema.validate(ARGUMENTS, SCHEMA)\n{SPREAD}",
        f"if SCHEMA:\n    jsonschema.Draft202012Validator(SCHEMA).validate(ARGUMENTS)\n{SPREAD}",
        "result = get_weather(**Weather(**ARGUMENTS).model_dump())",
        "result = get_weather(Weather.model_validate_json(call.function.arguments).city)",
        'entry = question[name]\nresult = entry["function"](**entry["model"](**ARGUMENTS).model_dump())',
        "result = HANDLERS[name](MODELS[name](**ARGUMENTS))",
        "result = HANDLERS[name](**MODELS[name].model_validate(ARGUMENTS).model_dump())",
        'result = HANDLERS[name](**{k: v for k, v in ARGUMENTS.items() if k in SCHEMA["properties"]})',
        'city = ARGUMENTS["city"]\nif not isinstance(city, str):\n    continue\nresult = get_weather(city)',
        'city = ARGUMENTS["city"]\nif city in ("Bonn", "Bern"):\n    result = get_weather(city)',
        "result = question.session.call_tool(name, ARGUMENTS)",
        "result = HANDLERS[name].invoke(ARGUMENTS)",
        "result = HANDLERS[name]()",
        'result = "{city}".format(**ARGUMENTS)',
    ],
)
def test_stays_quiet(lint, run):
    assert lint(loop(run=run, helpers=MODEL), RULE) == []


@pytest.mark.parametrize(
    ("api", "old", "new"),
    [
        ("chat", '"parameters": SCHEMA', '"parameters": SCHEMA, "strict": True'),
        ("anthropic", '"input_schema": SCHEMA', '"input_schema": SCHEMA, "strict": True'),
        ("responses", ', "strict": False', ""),
        ("gemini", "(tools=", '(tool_config={"function_calling_config": {"mode": "VALIDATED"}}, tools='),
        ("chat", "tools=DEFINITIONS", 'tools=json.load(open("tools.json"))'),
        ("chat", '{"city": {"type": "string"}}', "{}"),
        ("chat", "def get_weather", "import pydantic\n@pydantic.validate_call\ndef get_weather"),
    ],
)
def test_stays_quiet_where_something_else_checks_or_may(lint, api, old, new):
    assert lint(loop(api, SPREAD).replace(old, new), RULE) == []


def test_a_note_where_the_function_takes_any_keyword(lint):
    source = loop(run="result = get_weather(**ARGUMENTS)").replace(
        "def get_weather(city)", "def get_weather(city, **_)"
    )

    assert [finding.severity for finding in lint(source, RULE)] == ["note"]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("{'get_weather': forecast}", "warning"),
        ("{'get_weather': lambda city: city, 'get_climate': get_weather}", "note"),
    ],
)
def test_a_function_is_the_tool_that_its_key_names(lint, table, expected):
    code = loop(run=CAUGHT).replace("def get_weather(city)", "def get_weather(city, years=30)")
    tools = f"def forecast(city, as_admin=False):\n    return city\nHANDLERS = {table}"
    [finding] = lint(code.replace('HANDLERS = {"get_weather": get_weather}', tools), RULE)

    assert finding.severity == expected
