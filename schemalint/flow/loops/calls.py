"""Calls: requests to a model, look-ups by its name, validation, the project's own helpers, and runs of tools."""

from __future__ import annotations

import ast
import re
from abc import abstractmethod
from typing import Literal

from schemalint.flow.loops.dispatches import evaluated, looked_up
from schemalint.flow.loops.expressions import Expressions, elements, spread
from schemalint.flow.loops.frames import Frame, dotted, function_of
from schemalint.flow.loops.handlers import LOGGING
from schemalint.flow.loops.library import Invocation, function_result, method_result
from schemalint.flow.loops.protocol import is_message, posted_api, request_api
from schemalint.flow.loops.symbols import Role, Symbol, either
from schemalint.flow.loops.trace import Catch, Request, ToolRun
from schemalint.python.values import Class, External, Function

_VALIDATOR = re.compile(r"valid|parse_obj|parse_raw|iter_errors|coerce|sanit|(?:check|verify)\w*(?:arg|input|param)")
_MODEL_TABLE = re.compile(r"model|schema|cls|class", re.IGNORECASE)
_PARSERS = ("json.loads", "loads", "orjson.loads", "json5.loads", "json_repair.loads", "ast.literal_eval")
_CHAT_METHODS = ("send_message", "send_message_stream", "send_message_async")
_RUNNERS = {"to_thread": 0, "submit": 0, "run_sync": 0, "partial": 0, "run_in_executor": 1}
"""Each calls the argument at this position with those that follow."""
_FROM_THE_MODEL = (Role.ARGUMENTS, Role.ARGUMENT)


class Calls(Expressions):
    catches: tuple[Catch, ...] = ()

    @abstractmethod
    def enter(self, function: Function, call: Invocation, frame: Frame) -> Symbol | None:
        """Walk a function of the project; None where it is left alone."""

    def call(self, node: ast.Call, frame: Frame) -> Symbol:
        receiver = self.evaluate(node.func.value, frame) if isinstance(node.func, ast.Attribute) else None
        if isinstance(node.func, ast.Attribute) and receiver:
            callee = self.attribute(receiver, node.func.attr, node.func, frame)
        else:
            callee = self.evaluate(node.func, frame)
        name = _name_of(node.func)
        if isinstance(callee.known, External) and callee.known.name.startswith("litellm."):
            name = callee.known.name
        return self._invoke(Invocation(node, name, callee, receiver, self._given(node, frame)), frame)

    def _given(self, node: ast.Call, frame: Frame) -> Symbol:
        given = Symbol(site=frame.site(node))
        for argument in node.args:
            value = self.evaluate(argument, frame)
            given.items.append(elements(value) if isinstance(argument, ast.Starred) else value)
        for keyword in node.keywords:
            if keyword.arg:
                given.fields[keyword.arg] = self.evaluate(keyword.value, frame)
            else:
                spread(self.evaluate(keyword.value, frame), given)
        return given

    def _invoke(self, call: Invocation, frame: Frame) -> Symbol:
        if function := function_of(call.callee.known) if call.callee.role is None else None:
            return self._own_function(function, call, frame)
        if call.last_name in _RUNNERS and len(call.given.items) > _RUNNERS[call.last_name]:
            return self._invoke(_handed_on(call, _RUNNERS[call.last_name]), frame)
        return (
            self._request(call, frame)
            or self._reflection(call, frame)
            or self._parse(call, frame)
            or self._validation(call, frame)
            or self._library(call, frame)
            or self._foreign(call, frame)
        )

    def _request(self, call: Invocation, frame: Frame) -> Symbol | None:
        client = call.receiver or Symbol()
        api = request_api(call.name, call.given)
        if call.last_name == "post" and (body := call.given.field("json") or call.given.field("data")):
            api, call = posted_api(body, frame.scope.module.text), call._replace(given=body)
        is_chat = client.api == "gemini" or "genai" in frame.scope.module.text
        if api is None and call.last_name in _CHAT_METHODS and is_chat:
            api = "gemini"
        if api is None:
            return None
        # A Gemini model or chat carries its options to each request that is made through it.
        if client.request and api == "gemini":
            call.given.options.append(client.request.options)
        reply = Symbol(Role.REPLY, frame.site(call.node))
        reply.api, reply.label, reply.request = api, "reply", Request(frame.site(call.node), api, call.given, client)
        self.trace.requests.append(reply.request)
        return reply

    def _reflection(self, call: Invocation, frame: Frame) -> Symbol | None:
        first, second = call.argument(0), call.argument(1)
        is_mark = isinstance(second.constant, str) and not second.constant.startswith("__")
        if call.name in ("getattr", "hasattr") and first.dispatch and is_mark:
            # A mark such as `is_tool` on what was found confines it as a list would.
            return Symbol(Role.ALLOWS)
        if call.name == "getattr" and isinstance(second.constant, str):
            return self.attribute(first, second.constant, call.node, frame)
        if call.name == "getattr" and second.role in (Role.NAME, Role.PREFIXED_NAME):
            return looked_up(first, second, "attribute", call.node, frame)
        if call.last_name in ("import_module", "__import__") and first.role in (Role.NAME, Role.PREFIXED_NAME):
            return looked_up(Symbol(), first, "import", call.node, frame)
        if call.name in ("eval", "exec") and first.role is not Role.REPLY:
            if fault := evaluated(first, call.node, frame):
                self.trace.dispatches.append(fault)
            roles = {Role.NAME: Role.TOOL, Role.ARGUMENTS: Role.ARGUMENTS, Role.PREFIXED_NAME: Role.RESULT}
            return Symbol(roles.get(first.role) if first.role else None, frame.site(call.node))
        return None

    def _parse(self, call: Invocation, frame: Frame) -> Symbol | None:
        text = call.argument(0)
        is_model = call.last_name in ("model_validate_json", "parse_raw", "validate_json")
        if text.role is Role.REPLY and (is_model or call.name in (*_PARSERS, "eval")):
            parsed = text.derive(Role.PARSED, frame.site(call.node))
            self.trace.parses.append(parsed)
            if is_model:
                self.trace.validated.add(parsed)
            return parsed
        return either([text]) if call.name in _PARSERS else None

    def _validation(self, call: Invocation, frame: Frame) -> Symbol | None:
        builds_model = _builds_object(call) and any(
            each.role in (Role.ARGUMENTS, Role.PARSED) for each in call.given.options
        )
        if not (builds_model or _VALIDATOR.search(call.last_name)) or not self._note_validation(call, frame):
            return None
        return Symbol(Role.ARGUMENTS if call.has(Role.ARGUMENTS) else None, frame.site(call.node), call.values)

    def _note_validation(self, call: Invocation, frame: Frame) -> bool:
        self.trace.validated.update(value for value in call.values if value.role is Role.PARSED)
        if call.has(*_FROM_THE_MODEL, Role.CALL):
            frame.checks = frame.checks._replace(validated=True)
        return call.has(*_FROM_THE_MODEL, Role.PARSED)

    def _library(self, call: Invocation, frame: Frame) -> Symbol | None:
        if call.receiver and call.last_name in ("get", "pop", "setdefault") and call.given.items:
            if isinstance(call.receiver.known, External) and "(" not in call.receiver.known.name:
                return None
            if call.last_name == "setdefault" and not isinstance(call.argument(0).constant, str):
                call.receiver.add(call.argument(1))
            found = self.look_up(call.receiver, call.argument(0), call.node, frame)
            return either([found, *call.given.items[1:]]) if found.role is None else found
        if call.last_name == "gather" and call.given.field("return_exceptions"):
            self._contain_runs_in(call.node)
        return function_result(call, frame) or (method_result(call, call.receiver, frame) if call.receiver else None)

    def _contain_runs_in(self, node: ast.Call) -> None:
        """`gather(..., return_exceptions=True)` hands back what the tools before it raise."""
        catch = Catch(self.trace.start._replace(node=node))
        catch.recovers = True
        self.trace.runs[:] = [run._replace(catches=(*run.catches, catch)) for run in self.trace.runs]

    def _foreign(self, call: Invocation, frame: Frame) -> Symbol:
        if LOGGING.search(call.name) and call.callee.role is None:
            return Symbol()
        if call.callee.role is Role.TOOL:
            return self._run(call, frame) if _is_run_of_entry(call) else call.callee
        if _builds_object(call) or call.name == "dict" or call.last_name.startswith("from_"):
            built = either([call.given])
            built.fields, built.label, built.role = call.given.fields, call.last_name, None
            built.is_open, built.parts = call.given.is_open, call.given.items
            if isinstance(call.callee.known, Class):
                built.known = self.interpreter.instance_of(call.callee.known)
                if function_of(self.interpreter.attribute(built.known, "__init__")) and not is_message(built):
                    built.options.append(self.known.symbol(built.known))
            elif call.callee.known is not None:
                built.known = call.callee.known
            return self.record(built)
        if call.has(Role.CALL_ID, Role.CALL) and call.has(Role.RESULT):
            return self.record(call.given)
        if call.has(Role.NAME, Role.CALL) and call.has(Role.ARGUMENTS, Role.CALL):
            # A dispatcher that cannot be read, such as an MCP session: what it checks and catches is not known.
            return Symbol(Role.RESULT, frame.site(call.node))
        if call.given.role is Role.ARGUMENTS or (frame.checks.tool and call.has(*_FROM_THE_MODEL)):
            return self._run(call, frame)
        return _outcome(call, frame)

    def _own_function(self, function: Function, call: Invocation, frame: Frame) -> Symbol:
        if _VALIDATOR.search(call.last_name) and _can_refuse(function):
            self._note_validation(call, frame)
        elif _is_tool_call(call, frame):
            return self._run(call, frame)
        runs = len(self.trace.runs)
        result = self.enter(function, call, frame) or _outcome(call, frame)
        if (
            result.role is None
            and call.has(Role.NAME)
            and isinstance(result.options and result.options[0].constant, bool)
        ):
            return Symbol(Role.ALLOWS)
        if result.role is None and call.has(Role.ARGUMENTS) and not result.field_names() & {"role", "type", "name"}:
            if len(self.trace.runs) == runs and not call.has(Role.NAME, Role.CALL, Role.RESULT):
                return self._run(call, frame)
            result = either([result])
            result.role, result.site = Role.RESULT, frame.site(call.node)
        return result

    def _run(self, call: Invocation, frame: Frame) -> Symbol:
        if call.callee.dispatch and not frame.checks.allowed:
            self.trace.dispatches.append(call.callee.dispatch)
        result = Symbol(Role.RESULT, frame.site(call.node))
        self.trace.runs.append(
            ToolRun(frame.site(call.node), call.callee, _passing(call), frame.checks, self.catches, result)
        )
        return result


def _name_of(callee: ast.expr) -> str:
    """`globals()[name](...)` is no call of `globals`."""
    return dotted(callee) if isinstance(callee, ast.Name | ast.Attribute) else f"{dotted(callee)}[]"


def _handed_on(call: Invocation, position: int) -> Invocation:
    callee, given = call.given.items[position], call.given
    given.items = given.items[position + 1 :]
    return Invocation(call.node, _name_of(call.node.args[position]), callee, None, given)


def _builds_object(call: Invocation) -> bool:
    targets = [each.known for each in call.callee.each() if isinstance(each.known, Class | Function)]
    if targets:
        return all(isinstance(each, Class) for each in targets)
    is_capitalised = call.last_name[:1].isupper() and not call.last_name.isupper()
    return is_capitalised or (call.given.role is Role.ARGUMENTS and bool(_MODEL_TABLE.search(call.last_name)))


def _is_run_of_entry(call: Invocation) -> bool:
    """Whether a call on what the name found runs the tool, and does not just ask it something."""
    return call.receiver is None or call.has(*_FROM_THE_MODEL, Role.CALL)


def _is_tool_call(call: Invocation, frame: Frame) -> bool:
    """Whether a function of the project is called as a tool, and not as a part of the loop."""
    if call.has(Role.NAME, Role.CALL, Role.CALL_ID, Role.RESULT, Role.TOOL) or LOGGING.search(call.name):
        return False
    tool, function = frame.checks.tool, call.last_name.strip("_")
    is_named_alike = bool(tool) and (tool in function or function in tool)
    return is_named_alike or call.given.role is Role.ARGUMENTS or call.has(Role.ARGUMENT)


def _passing(call: Invocation) -> Literal["spread", "whole", "fields", "nothing"]:
    if call.given.role is Role.ARGUMENTS:
        return "spread"
    return "whole" if call.has(Role.ARGUMENTS) else "fields" if call.has(Role.ARGUMENT) else "nothing"


def _can_refuse(function: Function) -> bool:
    return any(isinstance(node, ast.If | ast.Raise | ast.Assert | ast.Call) for node in ast.walk(function.node))


def _outcome(call: Invocation, frame: Frame) -> Symbol:
    """What an unknown call gives: something made from what it was given, or a verdict on the name."""
    sources = [*call.values, *([call.receiver] if call.receiver and call.receiver.role else [])]
    if call.has(Role.NAME) and re.search("allow|known|permit|regist|valid|support|match|has_|is_", call.last_name):
        return Symbol(Role.ALLOWS)
    is_result = any(source.role is Role.RESULT for source in sources)
    return Symbol(Role.RESULT if is_result else None, frame.site(call.node), sources)
