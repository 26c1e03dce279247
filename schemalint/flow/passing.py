"""The ways in which a library call hands its argument on: the `result` of a model in `[[passes]]`."""

from __future__ import annotations

from schemalint.catalog.models import Result
from schemalint.flow import marks, strings
from schemalint.flow.containers import element, entry, piece, sequence, source
from schemalint.flow.data import ARGUMENT_HOLE, HOLE, TAINTED, UNKNOWN_DATA, Data, Foreign, constant
from schemalint.flow.events import ARGUMENTS, Called
from schemalint.flow.merging import flattened, join, join_all, with_marks
from schemalint.flow.taint import ADDRESS, FOLDER, Taint, distinct
from schemalint.python.values import Site

_URL_QUOTED = marks.of_alphabet("aA0_.-~%+") | marks.SAFE_FOR["template"]


def passed(result: Result, given: list[Data], name: str, event: Called) -> Data | None:
    """None where there is nothing to hand on, and the call is better known by its name."""
    data, site = given[0], event.site
    match result:
        case "same":
            return data
        case "part" if data.fields is not None and any(taint.origin == (ARGUMENTS,) for taint in data.taints):
            # The arguments as JSON text are known only as what they parse to.
            return data
        case "wrapped":
            return Data((Foreign(f"{name}()"),), strings.texts_of(data), flattened(data).taints)
        case "path":
            return strings.as_path(strings.join_path(given, site))
        case "joined":
            return strings.join_path(given, site)
        case "resolved" | "normalised":
            return _resolved(data, marks.RESOLVED | (marks.NO_DASH if result == "resolved" else 0), name)
        case "list":
            return sequence((), (join_all(given),))
        case "words":
            return strings.words(data)
        case "shell-quoted":
            return strings.shell_quoted(data)
        case "command-line":
            words = [strings.shell_quoted(it) if it.level else it for it in (*(data.items or ()), *data.rest)]
            return strings.join_items(constant(" "), sequence(words or [strings.shell_quoted(element(data))]), site)
        case "url-joined":
            return _url_joined(given, site)
        case "url-parts" if data.items is None and data.names:
            return data
        case "url-parts":
            parts = [entry(data, constant(index)) for index in range(3)]
            return strings.concatenate([parts[0], constant("://"), parts[1], constant("/"), parts[2]], site)
    return _derived(result, join_all(given), name, event) if any(it.level for it in given) else None


def _derived(result: Result, data: Data, name: str, event: Called) -> Data:
    flat = flattened(data)
    match result:
        case "part":
            return piece(flat, f"<{event.method}>")
        case "decoded":
            return source(distinct(map(_decoded, flat.taints)))
        case "folder":
            return source(distinct(taint.altered(FOLDER) for taint in flat.taints))
        case "address":
            return piece(flat, ADDRESS).but(refs=(Foreign(f"{name}()"),))
        case "url-quoted":
            kept = event.arguments.get(1, "safe") or constant("/" if event.method == "quote" else "")
            lost = marks.without(kept.text if kept.text is not None else "/") | marks.RELATIVE
            return strings.altered(flat, "<quoted>", _URL_QUOTED & ~lost)
    return Data((), (ARGUMENT_HOLE if data.level == TAINTED else HOLE,), flat.taints)


def _decoded(taint: Taint) -> Taint:
    """Decoding brings out characters that no earlier check saw."""
    if not taint.is_free:
        return taint
    return Taint(taint.parameter, (f"{taint.origin[0]} decoded", *taint.origin[1:]), trace=taint.trace)


def _resolved(data: Data, added: int, name: str) -> Data:
    marked = with_marks(data, added) if data.level else data
    is_object = not name.startswith(("os.", "posixpath."))
    texts = tuple(text.rstrip("/") or text for text in strings.texts_of(marked))
    return Data((strings.PATH,) if is_object else (), texts, flattened(marked).taints)


def _url_joined(given: list[Data], site: Site) -> Data:
    """A reference that starts with a scheme or with `//` replaces the base's host."""
    base, reference = given[0], given[-1]
    appended = strings.concatenate([base, constant("/"), reference], site)
    leading = tuple(it.marked(marks.EMBEDDED | marks.JOINED) for it in reference.taints if it.before in ("", "/"))
    replacing = UNKNOWN_DATA.but(taints=tuple(taint._replace(before="") for taint in leading))
    return join(appended, replacing) if leading else appended
