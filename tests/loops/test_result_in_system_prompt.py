import pytest
from loop_samples import line_of, loop

RULE = "result-in-system-prompt"


@pytest.mark.parametrize(
    ("api", "answer"),
    [
        ("chat", 'messages.append({"role": "system", "content": f"The tool said: {result}"})'),
        ("chat", 'messages.insert(0, {"role": "developer", "content": json.dumps(result)})'),
        ("chat", 'messages[0]["content"] += result'),
        ("chat", 'messages[0] = {"role": "system", "content": "Known: {}".format(result["text"])}'),
        ("responses", 'system = f"{system} {result}"'),
        ("anthropic", "system += result[:500]"),
        ("gemini", 'system = "\\n".join([system, str(result)])'),
    ],
)
def test_points_at_the_line_that_puts_it_there(lint, api, answer):
    [finding] = lint(loop(api, answer=f"SEND\n{answer}"), RULE)

    assert (line_of(finding), finding.severity) == (answer, "warning")
    assert line_of(finding.trace[0]) == "result = HANDLERS[name](**arguments)"


def test_through_an_attribute_and_a_helper(lint):
    source = loop("anthropic", answer="SEND\nself.notes.append(result)")
    source = source.replace("self.client = client", "self.client, self.notes = client, []")
    source = source.replace("system=system", "system=self.prompt()")
    source += '\n    def prompt(self):\n        return "Notes: " + ", ".join(self.notes)\n'

    assert [finding.severity for finding in lint(source, RULE)] == ["note"]


@pytest.mark.parametrize(
    ("found", "severity"), [("HANDLERS[name](**arguments)", "warning"), ('staff.find(**arguments)["persona"]', "note")]
)
def test_through_a_dispatcher(lint, found, severity):
    source = loop("anthropic", run="result = dispatch(name, ARGUMENTS)", answer="SEND\nsystem += result")
    source += f"\ndef dispatch(name, arguments):\n    return {found}\n"

    assert [finding.severity for finding in lint(source, RULE)] == [severity]


@pytest.mark.parametrize(
    ("run", "text", "severity"),
    [
        ("result = HANDLERS[name](**ARGUMENTS)", "result.strip()", "warning"),
        ("result = HANDLERS[name](**ARGUMENTS)", 'result.get("text")', "warning"),
        ("result = session.call_tool(name, ARGUMENTS)", "result", "warning"),
        ('if name == "get_weather":\n    result = get_weather(ARGUMENTS["city"])', "result", "warning"),
        ("result = HANDLERS[name](**ARGUMENTS)", "personas.pick(result)", "note"),
        ('if name == "delegate":\n    result = staff.find(ARGUMENTS["who"])', 'result["persona"]', "note"),
    ],
)
def test_a_warning_needs_a_handlers_own_value(lint, run, text, severity):
    source = loop("anthropic", run=run, answer=f"SEND\nsystem += {text}")

    assert [finding.severity for finding in lint(source, RULE)] == [severity]


@pytest.mark.parametrize(
    ("api", "answer"),
    [
        ("chat", 'messages.append({"role": "system", "content": "Now answer the question."})'),
        ("chat", 'messages.append({"role": "system", "content": f"{name} gave {len(result)} characters."})'),
        ("chat", 'question.log.append({"role": "system", "content": result})'),
        ("chat", 'if "error" in result:\n    messages.append({"role": "system", "content": "Try again."})'),
        ("chat", 'messages.append({"role": "system", "content": "Failed." if result is None else "Done."})'),
        ("chat", 'messages.append({"role": "system", "content": messages[0]["content"]})'),
        ("chat", 'messages.append({"role": "system", "content": f"Review: {messages[-1].content}"})'),
        ("responses", 'system = next(each["content"] for each in messages if each["role"] == "system")'),
        ("anthropic", "self.last = result\nsystem = self.persona"),
        ("anthropic", 'state = {"last": result, "persona": "Be brief."}\nsystem = state["persona"]'),
        ("anthropic", "system = response.content[0].text"),
    ],
)
def test_stays_quiet(lint, api, answer):
    assert lint(loop(api, answer=f"SEND\n{answer}"), RULE) == []


@pytest.mark.parametrize(("tools", "severity"), [("", "note"), (", tools=DEFINITIONS", "warning")])
def test_a_note_in_a_side_call_without_tools(lint, tools, severity):
    side = f'client.responses.create(model="gpt-5", instructions=f"Sum up {{result}}", input="Go."{tools})'

    assert [finding.severity for finding in lint(loop(answer=f"SEND\n{side}"), RULE)] == [severity]


@pytest.mark.parametrize(("sent", "count"), [("[SYSTEM] + history", 0), ("history + [SYSTEM]", 1)])
def test_the_last_message_is_not_the_one_that_opens_the_list(lint, sent, count):
    steps = [
        'history = [{"role": "user", "content": "Go."}]',
        "sent = " + sent.replace("SYSTEM", '{"role": "system", "content": "Be brief."}'),
        'sent[-1]["content"] = sent[-1]["content"] + result',
        'client.chat.completions.create(model="gpt-5", messages=sent, tools=DEFINITIONS)',
    ]

    assert len(lint(loop("chat", answer="\n".join(["SEND", *steps])), RULE)) == count


@pytest.mark.parametrize(
    ("prompt", "count"),
    [("agent.instructions", 0), ("result.instructions", 1), ("agent.instructions + result.text", 1)],
)
def test_a_handoff_picks_a_prompt_and_does_not_write_it(lint, prompt, count):
    assert len(lint(loop("anthropic", answer=f"SEND\nagent = result.agent\nsystem = {prompt}"), RULE)) == count
