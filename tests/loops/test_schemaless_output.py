import pytest

RULE = "schemaless-output"
CHAT = 'client.chat.completions.create(model="gpt-5", messages=messages{}).choices[0].message.content'
RESPONSES = 'client.responses.create(model="gpt-5", input=messages{}).output_text'
ANTHROPIC = 'client.messages.create(model="claude", max_tokens=99, messages=messages{}).content[0].text'
GEMINI = 'client.models.generate_content(model="gemini", contents=messages{}).text'
JSON_MODE = CHAT.format(', response_format={"type": "json_object"}')
FALLBACK = "try:\n        return json.loads(text)\n    except json.JSONDecodeError:\n        return None"


def program(request, use="json.loads(text)", client="openai.OpenAI()"):
    return f"""
import json, re
import openai

client = {client}

def ask(messages, **options):
    return {request}

def unwrap(text):
    return text.split("```json")[1].split("```")[0]

def classify(ticket, options):
    text = ask([{{"role": "user", "content": ticket}}], **options)
    return {use}
"""


@pytest.mark.parametrize(
    ("request_", "remedy"),
    [(CHAT, "response_format"), (RESPONSES, "text_format"), (ANTHROPIC, "output_format"), (GEMINI, "response_schema")],
)
def test_json_out_of_prose_with_the_apis_own_remedy(lint, request_, remedy):
    [finding] = lint(program(request_.format("")), RULE)

    assert (finding.severity, finding.message[:36]) == ("warning", "JSON is parsed out of the model's pr")
    assert remedy in finding.help


@pytest.mark.parametrize(
    "use",
    [
        "json.loads(unwrap(text).strip())",
        'json.loads(re.search(r"{.*}", text, re.S).group(0))',
        'json.loads(text[text.find("{") : text.rfind("}") + 1])',
        'json.loads("{" + text)',
        "Ticket.model_validate_json(text)",
        "json.loads(text) if ticket else json.loads(unwrap(text))",
    ],
)
def test_every_way_of_scraping_is_one_finding(lint, use):
    assert [finding.severity for finding in lint(program(CHAT.format(""), use), RULE)] == ["warning"]


@pytest.mark.parametrize(
    "request_",
    [
        JSON_MODE,
        RESPONSES.format(', text={"format": {"type": "json_object"}}'),
        GEMINI.format(', config=types.GenerateContentConfig(response_mime_type="application/json")'),
    ],
)
def test_json_mode(lint, request_):
    [finding] = lint(program(request_, 'json.loads(text)["urgency"]'), RULE)

    assert (finding.severity, finding.message[:15]) == ("warning", "JSON mode is on")


@pytest.mark.parametrize(
    "source",
    [
        program(JSON_MODE, "Ticket(**json.loads(text))"),
        program(JSON_MODE, "text"),
        program(JSON_MODE, 'json.loads(text).get("urgency")'),
        program(CHAT.format("")).replace("return json.loads(text)", FALLBACK),
        program(CHAT.format("")).replace('"content": ticket', '"content": "Rate this."'),
        program(CHAT.format(""), client='openai.OpenAI(base_url="https://models.example")'),
    ],
    ids=["validated", "parsed-elsewhere", "no-key-needed", "fallback", "fixed-prompt", "another-provider"],
)
def test_only_a_note(lint, source):
    assert [finding.severity for finding in lint(source, RULE)] == ["note"]


@pytest.mark.parametrize(
    "source",
    [
        program(CHAT.format(', response_format={"type": "json_schema", "json_schema": SCHEMA}')),
        program(CHAT.format(", response_format=Ticket")),
        program(CHAT.format(", **options")),
        program(RESPONSES.format(", text_format=Ticket")),
        program(RESPONSES.format(', text={"format": {"type": "json_schema"}}')),
        program(ANTHROPIC.format(", output_config=CONFIG")),
        program(GEMINI.format(', config={"response_mime_type": "application/json", "response_schema": Ticket}')),
        program(GEMINI.format(", config=options")),
        program(CHAT.format(""), "text"),
        program(CHAT.format(""), "json.loads(ticket)"),
        program(CHAT.format("").replace(".content", ".tool_calls[0].function.arguments")),
        program(CHAT.format("").replace(".content", ".model_dump_json()")),
        program(CHAT.format("").replace(".content", ".json()")),
        program('"".join(event.delta for event in client.responses.create(model="gpt-5", stream=True))'),
        program('client.messages.create(to="+1555", body=messages).text'),
    ],
)
def test_stays_quiet(lint, source):
    assert lint(source, RULE) == []


def test_a_handler_that_raises_again_is_no_fallback(lint):
    source = program(CHAT.format("")).replace("return json.loads(text)", FALLBACK.replace("return None", "raise"))

    assert [finding.severity for finding in lint(source, RULE)] == ["warning"]


@pytest.mark.parametrize(
    ("model", "severity"), [("gpt-4-turbo", "note"), ("gpt-4o", "warning"), ("gpt-4.1", "warning")]
)
def test_no_schema_is_offered_for_a_model_that_takes_none(lint, model, severity):
    [finding] = lint(program(CHAT.format("").replace("gpt-5", model)), RULE)

    assert (finding.severity, "response_format" in finding.help) == (severity, severity == "warning")
