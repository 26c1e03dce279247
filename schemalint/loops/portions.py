"""Expressions that keep only some of a reply's calls, or only the end of a history."""

from __future__ import annotations

import ast

from schemalint.loops.frames import TracedFrame
from schemalint.loops.protocol import BLOCK_LISTS, key_read
from schemalint.loops.symbols import Portion, Role, Symbol


def holds_calls(holder: Symbol) -> bool:
    """Whether it is a list of a reply's calls or blocks, or of pairs with them as from `enumerate`."""
    if holder.role:
        return holder.role is Role.CALL or (holder.role is Role.REPLY and key_read(holder) in BLOCK_LISTS)
    items = [item for each in holder.each() for item in each.items[:1]]
    return any(each.role is Role.CALL for item in items for each in (item, *item.items))


def portion_of(holder: Symbol, key: ast.expr, node: ast.expr, frame: TracedFrame) -> Portion | None:
    """What `holder[key]` leaves out."""
    match key:
        case ast.Slice(ast.expr(), None, None) if holder.role is None:
            return Portion("tail", holder, frame.site(node))
        case ast.Slice(None, ast.Name(end), None) if _is_found_in_text(end, frame):
            return None
        case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant()) | ast.Slice(None, ast.expr(), None):
            # Each piece of a stream has one call, at index 0.
            if holds_calls(holder) and "delta" not in ast.unparse(node):
                return Portion("calls", holder, frame.site(node))
    return None


def _is_found_in_text(name: str, frame: TracedFrame) -> bool:
    """A reply's `content` is a list of blocks for one provider, and text for another."""
    position = frame.find(name)
    origin = position.site.node if position and position.site else None
    return isinstance(origin, ast.Call) and getattr(origin.func, "attr", "") in ("find", "rfind", "rindex")


def drop_oldest(holder: Symbol, key: ast.expr | None, node: ast.expr, frame: TracedFrame) -> None:
    """Note a `del` or `pop` near the start of a list."""
    match key:
        case None | ast.Constant(0 | 1) | ast.Slice(None | ast.Constant(0 | 1), ast.expr(), None) if not holder.role:
            portion = Portion("tail", holder, frame.site(node))
            for each in [holder] if holder.is_copy else holder.each():
                each.later += (portion,)


def portions_in(value: Symbol) -> list[Portion]:
    return [each for each in value.each() if isinstance(each, Portion)]
