"""Which handling of an error lets a key or a traceback through."""

import pytest

REQUEST = """
def fetch():
    try:
        requests.get("https://odds.example", params={"apiKey": os.environ["ODDS"]}).raise_for_status()
"""
TOOL = "try:\n    return fetch()\nexcept Exception as error:\n    return f'Failed: {error}'"


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("requests.HTTPError as error: logging.error(f'failed: {error}'); return []", []),
        ("Exception as error: return f'status {error.response.status_code}'", []),
        ("Exception as error: raise RuntimeError('no odds') from error", []),
        ("Exception as error: logging.error(error); raise", ["warning"]),
        ("Exception as error: text = str(error); return text", ["warning"]),
        ("Exception as error: raise RuntimeError(f'no odds: {error}')", ["warning"]),
        ("requests.Timeout: return []", ["warning"]),
    ],
)
def test_a_key_in_the_address_of_a_caught_error(levels, clause, expected):
    assert levels("leaky-error", TOOL, helpers=f"{REQUEST}    except {clause}") == expected


@pytest.mark.parametrize(("field", "expected"), [("traceback", ["note"]), ("error", ["warning"])])
def test_a_traceback_in_a_field_of_its_own(levels, field, expected):
    body = f"try:\n    work()\nexcept Exception:\n    return {{'ok': False, '{field}': traceback.format_exc()}}"

    assert levels("leaky-error", body, helpers="import traceback") == expected
