"""Calls: requests to a model, look-ups by its name, validation, the project's own helpers, and runs of tools."""

from __future__ import annotations

import ast
import builtins
import re
from abc import abstractmethod

from schemalint.loops.dispatches import evaluated, looked_up
from schemalint.loops.expressions import ExpressionTracer, elements, spread
from schemalint.loops.frames import TracedFrame, function_of
from schemalint.loops.handlers import LOGGING
from schemalint.loops.invocations import FROM_THE_MODEL, Invocation, name_of
from schemalint.loops.library import function_result, method_result
from schemalint.loops.portions import drop_oldest
from schemalint.loops.protocol import is_message, offers_tools, posted_api, request_api
from schemalint.loops.symbols import Role, Symbol, contents, either, sequence
from schemalint.loops.trace import CAUGHT, Addition, Catch, Request, ToolRun
from schemalint.model.loop import Api
from schemalint.python.values import Class, External, Function

_PARSERS = ("json.loads", "loads", "orjson.loads", "json5.loads", "json_repair.loads", "ast.literal_eval")
_OWN_MODULE = re.compile(r"(?:sys\.modules|__import__|[\w.]*import_module).(?:__name__|'__main__').")
_PREPARES_ARGUMENTS = re.compile("pars|arg|normali|decode")
_CHAT_METHODS = ("send_message", "send_message_stream", "send_message_async")


class CallTracer(ExpressionTracer):
    catches: tuple[Catch, ...] = ()
    additions: list[Addition]

    @abstractmethod
    def enter(self, function: Function, call: Invocation, frame: TracedFrame) -> Symbol | None:
        """Walk a function of the project; None where it is left alone."""

    def call(self, node: ast.Call, frame: TracedFrame) -> Symbol:
        receiver = self.evaluate(node.func.value, frame) if isinstance(node.func, ast.Attribute) else None
        if isinstance(node.func, ast.Attribute) and receiver:
            callee = self.attribute(receiver, node.func.attr, node.func, frame)
        else:
            callee = self.evaluate(node.func, frame)
        name = name_of(node.func)
        if isinstance(callee.known, External) and callee.known.name.startswith("litellm."):
            name = callee.known.name
        return self._invoke(Invocation(node, node.func, name, callee, receiver, self._given(node, frame)), frame)

    def _given(self, node: ast.Call, frame: TracedFrame) -> Symbol:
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

    def _invoke(self, call: Invocation, frame: TracedFrame) -> Symbol:
        if function := function_of(call.callee.known) if call.callee.role is None else None:
            return self._own_function(function, call, frame)
        if inner := call.handed_on():
            return self._invoke(inner, frame)
        if inner := call.mapped():
            return sequence([self._invoke(inner, frame)])
        return (
            self._request(call, frame)
            or self._reflection(call, frame)
            or self._parse(call, frame)
            or self._validation(call, frame)
            or self._library(call, frame)
            or self._foreign(call, frame)
        )

    def _request(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        client = call.receiver or Symbol()
        api = request_api(call.name, call.given)
        if call.last_name == "post" and (body := call.given.field("json") or call.given.field("data")):
            api, call = posted_api(body, frame.scope.module.text), call._replace(given=body)
        if call.last_name in _CHAT_METHODS and (client.api == "gemini" or "genai" in frame.scope.module.text):
            api = "gemini"
        return self._ask(call, api, frame) if api else None

    def _ask(self, call: Invocation, api: Api, frame: TracedFrame, is_guess: bool = False) -> Symbol:
        client = call.receiver or Symbol()
        # A Gemini model or chat carries its options to each request that is made through it.
        if client.request and api == "gemini":
            call.given.options.append(client.request.options)
        reply = Symbol(Role.REPLY, frame.site(call.node))
        reply.api, reply.label = api, "reply"
        reply.request = Request(frame.site(call.node), api, call.given, client, is_guess)
        self.trace.requests.append(reply.request)
        return reply

    def _reflection(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        first, second = call.argument(0), call.argument(1)
        is_mark = isinstance(second.constant, str) and not second.constant.startswith("__")
        if call.name in ("getattr", "hasattr") and first.dispatch and is_mark:
            # A mark such as `is_tool` on what was found confines it as a list would.
            return Symbol(Role.ALLOWS)
        if call.name == "getattr" and isinstance(second.constant, str):
            return self.attribute(first, second.constant, call.node, frame)
        if call.name == "getattr" and second.role in (Role.NAME, Role.PREFIXED_NAME):
            is_own_module = bool(_OWN_MODULE.fullmatch(ast.unparse(call.node.args[0])))
            return looked_up(first, second, "namespace" if is_own_module else "attribute", call.node, frame)
        if call.last_name in ("import_module", "__import__") and first.role in (Role.NAME, Role.PREFIXED_NAME):
            return looked_up(Symbol(), first, "import", call.node, frame)
        if call.name in ("eval", "exec") and first.role is not Role.REPLY:
            if fault := evaluated(first, call.node, frame):
                self.trace.dispatches.append(fault)
            roles = {Role.NAME: Role.TOOL, Role.ARGUMENTS: Role.ARGUMENTS, Role.PREFIXED_NAME: Role.RESULT}
            return Symbol(roles.get(first.role) if first.role else None, frame.site(call.node))
        return None

    def _parse(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        text = call.argument(0)
        is_model = call.last_name in ("model_validate_json", "parse_raw", "validate_json")
        if text.role is Role.REPLY and (is_model or call.name in (*_PARSERS, "eval")):
            parsed = text.derive(Role.PARSED, frame.site(call.node))
            parsed.label = CAUGHT if self.catches else ""
            self.trace.parses.append(parsed)
            if is_model:
                self.trace.validated.append(parsed)
            return parsed
        return either([text]) if call.name in _PARSERS else None

    def _validation(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        if not call.validates() or not self._note_validation(call, frame):
            return None
        return Symbol(Role.ARGUMENTS if call.has(Role.ARGUMENTS) else None, frame.site(call.node), call.values)

    def _note_validation(self, call: Invocation, frame: TracedFrame) -> bool:
        self.trace.validated.extend(value for value in call.values if value.role is Role.PARSED)
        if call.has(*FROM_THE_MODEL, Role.CALL):
            frame.checks = frame.checks._replace(validated=True)
        return call.has(*FROM_THE_MODEL, Role.PARSED)

    def _library(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        if call.receiver and call.last_name in ("append", "extend"):
            self.additions.append(Addition(frame.site(call.node), call.receiver, call.argument(0)))
        if call.receiver and (call.last_name == "popleft" or (call.last_name == "pop" and call.given.items)):
            drop_oldest(call.receiver, next(iter(call.node.args), None), call.node, frame)
        if call.receiver and call.last_name in ("get", "pop", "setdefault") and call.given.items:
            if isinstance(call.receiver.known, External) and "(" not in call.receiver.known.name:
                return None
            if call.last_name == "setdefault" and not isinstance(call.argument(0).constant, str):
                self.store(call.receiver, call.argument(0), call.argument(1))
            found = self.look_up(call.receiver, call.argument(0), call.node, frame)
            fallbacks = [each for each in call.given.items[1:] if found.role is None or each.dispatch]
            return either([found, *fallbacks]) if fallbacks or found.role is None else found
        if call.last_name == "gather" and (flag := call.given.field("return_exceptions")) and flag.constant:
            self._contain_runs_in(call.node)
        return function_result(call, frame) or (method_result(call, call.receiver, frame) if call.receiver else None)

    def _contain_runs_in(self, node: ast.Call) -> None:
        """`gather(..., return_exceptions=True)` hands back what the tools before it raise."""
        catch = Catch(self.trace.start._replace(node=node))
        catch.recovers = True
        self.trace.runs[:] = [run._replace(catches=(*run.catches, catch)) for run in self.trace.runs]

    def _foreign(self, call: Invocation, frame: TracedFrame) -> Symbol:
        if LOGGING.search(call.name) and call.callee.role is None:
            return Symbol()
        # An MCP session that is picked by the tool's name is still no tool.
        if call.callee.role is Role.TOOL and not (call.last_name == "call_tool" and call.has(Role.NAME)):
            # A method that is given nothing of the call only asks the tool something.
            is_run = call.receiver is None or call.has(*FROM_THE_MODEL, Role.CALL)
            return self._run(call, frame) if is_run else call.callee
        if call.builds_object() or call.name == "dict" or call.last_name.startswith("from_"):
            return self.record(self._object(call))
        if offers_tools(call.given):
            return self._ask(call, "chat", frame, is_guess=True)
        if call.has(Role.CALL_ID, Role.CALL) and call.has(Role.RESULT):
            return self.record(call.given)
        if call.has(Role.NAME, Role.CALL) and call.has(Role.ARGUMENTS, Role.CALL):
            # A dispatcher that cannot be read, such as an MCP session: what it checks and catches is not known.
            return Symbol(Role.RESULT, frame.site(call.node))
        is_plumbing = call.name != "open" and hasattr(builtins, call.name)
        if call.given.role is Role.ARGUMENTS or (frame.checks.tool and call.has(*FROM_THE_MODEL) and not is_plumbing):
            return self._run(call, frame)
        return self._deferred(call, frame) or _outcome(call, frame)

    def _deferred(self, call: Invocation, frame: TracedFrame) -> Symbol | None:
        """A library that is given a `lambda` without parameters, as for a retry or a time limit, calls it."""
        for value in call.values:
            function = function_of(value.known)
            if function and isinstance(function.node, ast.Lambda) and not function.node.args.args:
                return self.enter(function, Invocation(call.node, function.node, "", value, None, Symbol()), frame)
        return None

    def _object(self, call: Invocation) -> Symbol:
        """A new object, which is taken to keep its keywords as attributes."""
        built = either([call.given])
        built.fields, built.label, built.role = call.given.fields, call.last_name, None
        built.is_open, built.parts, built.known = call.given.is_open, call.given.items, call.callee.known
        if isinstance(built.known, Class):
            built.known = self.interpreter.instance_of(built.known)
            if function_of(self.interpreter.attribute(built.known, "__init__")) and not is_message(built):
                built.options.append(self.known.symbol(built.known))
        return built

    def _own_function(self, function: Function, call: Invocation, frame: TracedFrame) -> Symbol:
        if call.validates() and _can_refuse(function):
            self._note_validation(call, frame)
        elif call.is_of_tool(frame.checks.tool):
            return self._run(call, frame)
        runs = len(self.trace.runs)
        result = self.enter(function, call, frame) or _outcome(call, frame)
        is_verdict = bool(result.options) and all(isinstance(each.constant, bool) for each in result.options)
        if is_verdict and call.has(Role.NAME):
            return Symbol(Role.ALLOWS)
        # A helper that hands the arguments back, as in `arguments, error = parse(text)`, is no tool.
        if len(self.trace.runs) == runs and any(
            it.role is Role.ARGUMENTS for each in result.each() for it in each.items
        ):
            return result
        if result.role is None and call.has(Role.ARGUMENTS) and _PREPARES_ARGUMENTS.search(call.last_name):
            held = [each.role for each in contents(result)]
            if Role.ARGUMENT in held and Role.RESULT not in held:
                return Symbol(Role.ARGUMENTS, frame.site(call.node), [result])
        if result.role is None and call.has(Role.ARGUMENTS) and not result.field_names() & {"role", "type", "name"}:
            if len(self.trace.runs) == runs and not call.has(Role.NAME, Role.CALL, Role.RESULT):
                return self._run(call, frame)
            result = either([result])
            result.role, result.site = Role.RESULT, frame.site(call.node)
        return result

    def _run(self, call: Invocation, frame: TracedFrame) -> Symbol:
        if call.callee.dispatch and not frame.checks.allowed:
            self.trace.dispatches.append(call.callee.dispatch)
        result = Symbol(Role.RESULT, frame.site(call.node))
        self.trace.runs.append(
            ToolRun(frame.site(call.node), call.written, call.callee, call.passing, frame.checks, self.catches, result)
        )
        return result


def _can_refuse(function: Function) -> bool:
    return any(isinstance(node, ast.If | ast.Raise | ast.Assert | ast.Call) for node in ast.walk(function.node))


def _outcome(call: Invocation, frame: TracedFrame) -> Symbol:
    """What an unknown call gives: something made from what it was given, or a verdict on the name."""
    sources = [*call.values, *([call.receiver] if call.receiver and call.receiver.role else [])]
    if call.has(Role.NAME) and re.search("allow|known|permit|regist|valid|support|match|has_|is_", call.last_name):
        return Symbol(Role.ALLOWS)
    is_result = any(source.role is Role.RESULT for source in sources)
    return Symbol(Role.RESULT if is_result else None, frame.site(call.node), sources)
