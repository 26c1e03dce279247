"""The HTML report, in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from report_samples import MARKUP, finding, rated, render, report, span

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")

BACKGROUND = "getComputedStyle(document.body).backgroundColor"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser):
    """Open a report. The page must ask for no other file and log no error."""
    complaints, pages = [], []

    def open_page(report, **options):
        path = Path(f"report-{len(pages)}.html").absolute()
        path.write_text(render("html", report), encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def mixed(injection):
    at = span("util.py", "import")
    schema = {"properties": {"path": {"type": "string", "description": "The note's file."}}}
    reader = rated("read_note", at, ("opens files", 45), ("reads data", 2), input_schema=schema)
    folded = [finding(at, "opens a file", group="tools open any file", tools=(name,)) for name in ("read_note", "cat")]
    quiet = [rated(f"count_{n}", at) for n in range(10)]
    return report(*folded, *injection.findings, tools=[*quiet, reader, *injection.tools])


def headlines(page):
    return page.locator(".finding:visible h3").all_inner_texts()


def test_tools_are_ranked_with_bars_as_long_as_their_risk(show, mixed):
    page = show(mixed)

    assert page.locator(".tool-name:visible").all_inner_texts()[:2] == ["ping_host", "read_note"]
    assert page.locator(".tool:visible").count() == 10
    pieces = [piece.bounding_box()["width"] for piece in page.locator(".bar").first.locator("rect").all()]
    track = page.locator(".bar").first.bounding_box()["width"]
    assert [100 * piece / track for piece in pieces] == pytest.approx([60, 22], abs=0.5)


def test_a_finding_shows_its_trace_in_highlighted_code(show, injection):
    page = show(injection)

    assert page.locator("mark.primary").inner_text() == "subprocess.check_output"
    assert page.locator(".step").first.inner_text() == "1. the model chooses this value"
    assert page.locator(".line").nth(1).inner_text() == '    command = f"ping -c 1 {host}"'
    assert page.locator(".line .keyword").first.inner_text() == "def"


@pytest.mark.parametrize(
    ("control", "value", "shown"),
    [("Severity", "warning", 2), ("Rule", "shell-injection", 1), ("Tool", "cat", 1)],
)
def test_each_filter_narrows_the_findings(show, mixed, control, value, shown):
    page = show(mixed)

    page.get_by_label(control, exact=True).select_option(value)

    assert len(headlines(page)) == 1
    assert page.locator("output").inner_text() == f"{shown} of 3 match"
    page.get_by_text("Clear").click()
    assert headlines(page) == ["the model can run shell commands through host", "tools open any file (2 findings)"]


def test_a_folded_finding_is_brought_out_by_its_tool(show, mixed):
    page = show(mixed)
    assert page.locator(".finding li").is_hidden()

    page.get_by_label("Tool", exact=True).select_option("cat")
    assert page.locator(".finding li").is_visible()
    page.get_by_label("Tool", exact=True).select_option("read_note")
    assert page.locator(".finding details").is_hidden()


def test_search_needs_every_word(show, mixed):
    page = show(mixed)

    page.get_by_role("searchbox").fill("SHELL server.py")
    assert headlines(page) == ["the model can run shell commands through host"]
    page.get_by_role("searchbox").fill("shell opens")
    assert headlines(page) == []


def test_the_keyboard_leads_from_a_tool_to_its_findings(show, mixed):
    page = show(mixed)

    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    opened = page.locator(".tool[open]").inner_text()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    assert all(text in opened for text in ("+45", "+2", "reads data", "The note's file."))
    assert headlines(page) == ["tools open any file (2 findings)"]
    assert page.evaluate("document.activeElement.id") == "findings"


def test_the_theme_follows_the_system_until_it_is_switched(show, injection):
    light, dark = show(injection, color_scheme="light"), show(injection, color_scheme="dark")
    assert light.evaluate(BACKGROUND) != dark.evaluate(BACKGROUND)

    dark.get_by_text("Switch theme").click()

    assert light.evaluate(BACKGROUND) == dark.evaluate(BACKGROUND)


def test_a_phone_needs_no_sideways_scrolling(show, unruly):
    page = show(unruly, viewport={"width": 360, "height": 700})

    page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")

    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_is_complete_without_scripts(show, mixed):
    page = show(mixed, java_script_enabled=False)

    assert len(headlines(page)) == 2
    assert page.locator("#filters").is_hidden()


def test_linted_text_stays_text(show, unruly):
    page = show(unruly)

    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert MARKUP in page.locator(".tool-name").inner_text()
    assert MARKUP in page.locator(".line").first.inner_text()
    page.get_by_label("Tool", exact=True).select_option(index=1)
    assert len(headlines(page)) == 2


def test_a_run_without_tools_has_a_working_page(show, project):
    assert show(report(files_read=2)).locator("main").inner_text() == "No tools found in 2 files."
