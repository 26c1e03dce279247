"""unanswered-tool-call and orphaned-tool-result."""

import itertools
import json
import textwrap

import pytest
from loop_samples import line_of

RULES = "unanswered-tool-call,orphaned-tool-result"
CHAT = """
import json
from collections import deque

def answer(call, text="ok"):
    return {"role": "tool", "tool_call_id": call.id, "content": text}

def converse(client, history, tools):
    START
    for _ in range(5):
        TRIM
        message = client.chat.completions.create(model="m", messages=SENT, tools=toolsOPTIONS).choices[0].message
        KEEP
        if not message.tool_calls:
            return message.content
        ANSWER
"""
ANTHROPIC = """
def answer(call, text="ok"):
    return {"type": "tool_result", "tool_use_id": call.id, "content": text}

def converse(client, history, tools):
    START
    for _ in range(5):
        TRIM
        reply = client.messages.create(model="m", max_tokens=9, messages=SENT, tools=toolsOPTIONS)
        KEEP
        if reply.stop_reason != "tool_use":
            return reply
        ANSWER
"""
RESPONSES = """
def answer(call, text="ok"):
    return {"type": "function_call_output", "call_id": call.call_id, "output": text}

def converse(client, history, tools):
    START
    for _ in range(5):
        TRIM
        reply = client.responses.create(model="m", input=SENT, tools=toolsOPTIONS)
        KEEP
        ANSWER
"""
GEMINI = """
from google.genai import types

def answer(call):
    return types.Part.from_function_response(name=call.name, response={})

def converse(client, history, tools):
    START
    for _ in range(5):
        TRIM
        reply = client.models.generate_content(model="m", contents=SENT, config={"tools": tools})
        KEEP
        ANSWER
"""
EACH = "for call in message.tool_calls:\n    "
SEND = "history.append(answer(call))"
BLOCKS = 'for call in reply.content:\n    if call.type == "tool_use":\n        '
SEND_BLOCK = 'history.append({"role": "user", "content": [answer(call)]})'
SOUND = {
    CHAT: ("history.append(message)", EACH + SEND),
    ANTHROPIC: (
        'history.append({"role": "assistant", "content": reply.content})',
        'history.append({"role": "user", "content": [answer(b) for b in reply.content if b.type == "tool_use"]})',
    ),
    RESPONSES: ("history += reply.output", f'for call in reply.output:\n    if call.type == "function_call": {SEND}'),
    GEMINI: (
        "history.append(reply.candidates[0].content)",
        'history.append(types.Content(role="user", parts=[answer(call) for call in reply.function_calls]))',
    ),
}
NAMES = {CHAT: "chat", ANTHROPIC: "anthropic", RESPONSES: "responses", GEMINI: "gemini"}
each_api = pytest.mark.parametrize("api", NAMES, ids=NAMES.values())


def program(api=CHAT, *, answer=None, keep=None, start="pass", trim="pass", sent="history", options=""):
    parts = {"START": start, "TRIM": trim, "KEEP": keep or SOUND[api][0], "ANSWER": answer or SOUND[api][1]}
    for mark, code in parts.items():
        indent = api.partition(f"{mark}\n")[0].rpartition("\n")[2]
        api = api.replace(indent + mark, textwrap.indent(code, indent))
    return api.replace("SENT", sent).replace("OPTIONS", options)


@each_api
def test_a_sound_loop_passes(lint, api):
    assert lint(program(api), RULES) == []


FIRST = f"call = message.tool_calls[0]\n{SEND}"
ASK = 'client.chat.completions.create(model="m", messages=history)'
UNANSWERED = {
    "first": (program(answer=FIRST), "call = message.tool_calls[0]"),
    "first few": (program(answer=f"for call in message.tool_calls[:1]:\n    {SEND}"), "for call in message"),
    "after the loop": (program(answer=f"{EACH}print(call)\n{SEND}".replace("answer(call)", "RESULT")), "history.app"),
    "break": (program(answer=f"{EACH}{SEND}\n    break"), "break"),
    "early request": (program(answer=f"{EACH}{SEND}\n    {ASK}"), ASK),
    "reply for each call": (program(keep="pass", answer=f"{EACH}history.append(message)\n    {SEND}"), "history.app"),
    "message between": (
        program(answer=f'{EACH}{SEND}\n    history.append({{"role": "user", "content": "Go on."}})'),
        'history.append({"role": "user"',
    ),
    "refused": (program(answer=f'{EACH}if "rm" in call.function.arguments:\n        continue\n    {SEND}'), "continue"),
    "the turn is skipped": (
        program(answer=f'if len(history) > 3:\n    history.append({{"role": "user"}})\n    continue\n{EACH}{SEND}'),
        "continue",
    ),
    "bad JSON": (
        program(
            answer=f"{EACH}try:\n        json.loads(call.function.arguments)\n"
            f"    except json.JSONDecodeError:\n        continue\n    {SEND}"
        ),
        "continue",
    ),
    "rebuilt reply": (
        program(keep='history.append({"role": "assistant", "tool_calls": message.tool_calls})', answer=FIRST),
        "call = message.tool_calls[0]",
    ),
    "next block": (
        program(ANTHROPIC, answer=f'call = next(b for b in reply.content if b.type == "tool_use")\n{SEND_BLOCK}'),
        "call = next(",
    ),
    "last block": (program(ANTHROPIC, answer=f"call = reply.content[-1]\n{SEND_BLOCK}"), "call = reply.content[-1]"),
    "first block": (program(ANTHROPIC, answer=f"{BLOCKS}{SEND_BLOCK}\n        break"), "break"),
    "first item": (
        program(RESPONSES, answer=f'call = [c for c in reply.output if c.type == "function_call"][0]\n{SEND}'),
        "call = [c for",
    ),
    "gemini": (
        program(GEMINI, answer='history.append(types.Content(role="user", parts=[answer(reply.function_calls[0])]))'),
        "history.append(types",
    ),
}
UNANSWERED = {
    name: (source.replace("RESULT", '{"role": "tool", "tool_call_id": call.id, "content": "ok"}'), line)
    for name, (source, line) in UNANSWERED.items()
}


@pytest.mark.parametrize(("source", "line"), UNANSWERED.values(), ids=UNANSWERED)
def test_an_unanswered_call_is_reported_at_its_cause(lint, source, line):
    [finding] = lint(source, RULES)

    assert (finding.rule, finding.severity) == ("unanswered-tool-call", "warning")
    assert line_of(finding).startswith(line)


POSSIBLE = {
    "no else": program(answer=f'{EACH}if call.function.name == "get_tide":\n        {SEND}'),
    "unknown name": program(answer=f"{EACH}if call.function.name not in KNOWN:\n        continue\n    {SEND}"),
    "conditional break": program(answer=f"{EACH}{SEND}\n    if tired():\n        break"),
    "a script": 'history = [{"role": "user", "content": "High tide?"}]'
    + program(answer=FIRST).replace("client, history, tools", "client, tools"),
    "one fixed prompt": program(start='history = [{"role": "user", "content": "High tide?"}]', answer=FIRST),
}


@pytest.mark.parametrize("source", POSSIBLE.values(), ids=POSSIBLE)
def test_what_takes_an_unusual_reply_is_a_note(lint, source):
    assert [(each.rule, each.severity) for each in lint(source, RULES)] == [("unanswered-tool-call", "note")]


ORPHANED = {
    "slice": (program(sent="history[-4:]"), "message = client"),
    "slice after the prompt": (program(sent='[{"role": "system", "content": "Hi"}, *history[-4:]]'), "message ="),
    "first and last": (program(trim="history = history[:1] + history[-2:]"), "history = history[:1]"),
    "in place": (program(trim="history[:] = history[-4:]"), "history[:]"),
    "extend": (program(trim="recent = []\nrecent.extend(history[-4:])", sent="recent"), "recent.extend"),
    "del": (program(trim="del history[:-4]"), "del history"),
    "pop": (program(trim="while len(history) > 4:\n    history.pop(0)"), "history.pop(0)"),
    "deque": (program(start="history = deque(history, maxlen=4)", sent="list(history)"), "history = deque"),
    "anthropic": (program(ANTHROPIC, trim="history = history[-3:]"), "history = history[-3:]"),
    "responses": (program(RESPONSES, sent="history[-3:]"), "reply = client"),
    "gemini": (program(GEMINI, sent="history[-3:]"), "reply = client"),
    "no reply": (program(keep="pass"), 'return {"role": "tool"'),
    "only its text": (program(keep='history.append({"role": "assistant", "content": message.content})'), "return {"),
    "no blocks": (program(ANTHROPIC, keep="pass"), 'return {"type"'),
    "no items": (program(RESPONSES, keep="pass"), 'return {"type"'),
}


@pytest.mark.parametrize(("source", "line"), ORPHANED.values(), ids=ORPHANED)
def test_an_orphaned_result_is_reported_at_its_cause(lint, source, line):
    [finding] = lint(source, RULES)

    assert (finding.rule, finding.severity) == ("orphaned-tool-result", "warning")
    assert line_of(finding).startswith(line)


HARMLESS = {
    "one call at a time": program(answer=FIRST, options=", parallel_tool_calls=False"),
    "only that call is kept": program(
        keep="pass",
        answer=f'call = message.tool_calls[0]\nhistory.append({{"role": "assistant", "tool_calls": [call]}})\n{SEND}',
    ),
    "the others are removed": program(
        keep="message.tool_calls = (message.tool_calls or [])[:1]\nhistory.append(message)", answer=FIRST
    ),
    "the others are refused": program(
        answer=f'{FIRST}\nfor other in message.tool_calls[1:]:\n    history.append(answer(other, "One at a time."))'
    ),
    "answers before it skips": program(
        answer=f'{EACH}if "rm" in call.function.arguments:\n        history.append(answer(call, "No."))\n'
        f"        continue\n    {SEND}"
    ),
    "a second loop answers": program(
        answer=f'good = []\n{EACH}if "rm" in call.function.arguments:\n        history.append(answer(call, "No."))\n'
        f"        continue\n    good.append(call)\nfor call in good:\n    {SEND}"
    ),
    "other kinds of call": program(answer=f'{EACH}if call.type != "function":\n        continue\n    {SEND}'),
    "a tool ends the conversation": program(
        answer=f'{EACH}if call.function.name == "finish":\n        return None\n    {SEND}'
    ),
    "a message for each block": program(ANTHROPIC, answer=BLOCKS + SEND_BLOCK),
    "the cut is mended": program(
        trim='recent = history[-4:]\nwhile dict(recent[0])["role"] == "tool":\n    recent = recent[1:]', sent="recent"
    ),
    "only a copy gets results": program(start='history = [{"role": "system", "content": "Hi"}] + history[-4:]'),
    "only a slice gets results": program(start="history = history[-4:]"),
    "without the first message": program(start='history.insert(0, {"role": "system"})', sent="history[1:]"),
    "a slice that is only shown": program(trim="print(history[-2:])"),
    "a slice that is quoted": program(trim='history.append({"role": "user", "content": str(history[-2:])})'),
    "a dumped reply": program(keep="history.append(json.loads(message.model_dump_json()))"),
}
UNRUN = {
    "a helper that is given the calls": program(keep="client.session.commit(tool_calls=message.tool_calls)"),
    "the reply is taken back": program(answer=f"if odd(message):\n    history.pop()\n    continue\n{EACH}{SEND}"),
    "a forced tool": program(answer=FIRST, options=', tool_choice={"type": "function", "function": {"name": "a"}}'),
    "one block at a time": program(
        ANTHROPIC,
        answer=f"call = reply.content[-1]\n{SEND_BLOCK}",
        options=', tool_choice={"type": "auto", "disable_parallel_tool_use": True}',
    ),
    "the provider keeps the calls": program(RESPONSES, keep="pass", options=", previous_response_id=last"),
    "a library mends the cut": program(sent="trimming.mend(history[-4:])"),
    "a library converts the reply": program(keep="history.append(convert.to_dict(message))"),
    "whole turns": program(
        start="turns = []", trim="history = []\nturns.append(history)", sent="[m for turn in turns[-3:] for m in turn]"
    ),
    "a flag ends the conversation": program(
        answer=f"{EACH}{SEND}\n    if tired():\n        done = True\n        break"
    ),
}


@pytest.mark.parametrize("source", [*HARMLESS.values(), *UNRUN.values()], ids=[*HARMLESS, *UNRUN])
def test_stays_quiet(lint, source):
    assert lint(source, RULES) == []


@pytest.mark.parametrize(
    ("made", "trimmed", "line"),
    [
        ("[]", "self.messages = self.messages[-20:]", "self.messages = self.messages[-20:]"),
        ("deque(maxlen=20)", "pass", "self.messages = deque(maxlen=20)"),
    ],
)
def test_a_cut_in_a_class_of_another_file(lint, made, trimmed, line):
    memory = f"""
    from collections import deque

    class Memory:
        def __init__(self):
            self.messages = {made}

        def add(self, message):
            self.messages.append(message)
            {trimmed}
    """
    agent = """
    from memory import Memory

    class Agent:
        def __init__(self, client):
            self.client, self.memory = client, Memory()

        def step(self, tools):
            reply = self.client.chat.completions.create(model="m", messages=list(self.memory.messages), tools=tools)
            self.memory.add(reply.choices[0].message)
            for call in reply.choices[0].message.tool_calls:
                self.memory.add({"role": "tool", "tool_call_id": call.id, "content": "ok"})
    """

    [finding] = lint({"memory.py": memory, "agent.py": agent}, RULES)

    assert line_of(finding) == line


def test_a_failing_tool_is_one_finding(lint):
    body = f"try:\n        TOOLS[call.function.name](call.function.arguments)\n        {SEND}\n    except Exception:"
    source = program(answer=f"{EACH}{body}\n        continue")

    assert [finding.rule for finding in lint(source, f"{RULES},unhandled-tool-error")] == ["unhandled-tool-error"]


def provider(seen):
    """Makes two calls at once, twice, and refuses what OpenAI's and Anthropic's documentation forbids."""
    import httpx2

    numbers = itertools.count()

    def respond(request):
        messages, waiting = json.loads(request.content)["messages"], set()
        for message in [*messages, {"role": "end"}]:
            blocks = message["content"] if isinstance(message.get("content"), list) else []
            results = {each.get("tool_use_id") or each.get("tool_call_id") for each in (message, *blocks)} - {None}
            if results - waiting or (waiting and not results):
                fault = "orphaned" if results else "unanswered"
                return httpx2.Response(400, json={"error": {"type": "invalid_request_error", "message": fault}})
            waiting = waiting - results | {each["id"] for each in message.get("tool_calls") or blocks if "id" in each}
        seen.append(messages)
        one = json.loads(request.content).get("parallel_tool_calls") is False
        texts = [] if len(seen) > 2 else ["{}"] if one else ["{}", "rm {"]
        calls = [
            {"id": f"c{next(numbers)}", "type": "function", "function": {"name": "a", "arguments": text}}
            for text in texts
        ]
        uses = [{"type": "tool_use", "id": call["id"], "name": "a", "input": {}} for call in calls]
        choice = {"message": {"role": "assistant", "content": "Well.", "tool_calls": calls or None}}
        return httpx2.Response(
            200, json={"choices": [choice], "content": uses, "stop_reason": "tool_use" if uses else "end_turn"}
        )

    return httpx2.Client(transport=httpx2.MockTransport(respond))


def runs(sources, fault):
    """The samples for the two APIs that `provider` speaks."""
    speaks = ("chat.completions", "messages.create")
    return [
        pytest.param(source, fault, id=name) for name, source in sources.items() if any(api in source for api in speaks)
    ]


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        *runs({name: source for name, (source, _) in UNANSWERED.items()}, "unanswered"),
        *runs({name: source for name, (source, _) in ORPHANED.items()}, "orphaned"),
        *runs({"chat": program(), "anthropic": program(ANTHROPIC), **HARMLESS}, None),
    ],
)
def test_the_sdks_send_what_the_rules_expect(source, fault):
    sdk = __import__("openai" if "chat.completions" in source else "anthropic")
    seen, names = [], {}
    client = (getattr(sdk, "OpenAI", None) or sdk.Anthropic)(
        api_key="none", base_url="http://127.0.0.1", http_client=provider(seen)
    )
    exec(source, names)

    def converse():
        names["converse"](client, [{"role": "user", "content": "High tide?"}], [])

    if fault:
        with pytest.raises(sdk.BadRequestError, match=fault):
            converse()
    else:
        converse()
        assert len(seen) == 3


def test_calls_that_a_helper_trims_before_it_keeps_the_reply(lint):
    helper = """
def keep(history, message, call):
    message.tool_calls = message.tool_calls[:1]
    history.extend([message, {"role": "tool", "tool_call_id": call.id, "content": "ok"}])
"""
    source = program(keep="pass", answer="keep(history, message, message.tool_calls[0])") + helper

    assert lint(source, RULES) == []
    assert len(lint(source.replace("message.tool_calls = message.tool_calls[:1]", "pass"), RULES)) == 1
