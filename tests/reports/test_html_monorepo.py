"""Finding one's way in the HTML report of a monorepo, in Chromium."""

import pytest
from report_samples import span

import schemalint
from schemalint.model.ability import Ability
from schemalint.model.span import Label

HEAD = 'import os\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("{}")\n'
PINGS = [f"ping_{name}" for name in "abcdefghijkl"]
READERS = [f"read_{name}" for name in "abcdefghijkl"]
IS_UNCOVERED = """(element) => {
    // A browser leaves a tall block of code where it is, as long as a part of it shows.
    const box = element.getBoundingClientRect();
    const top = element.matches(".code") ? Math.max(box.top, Math.min(box.bottom - 40, innerHeight / 2)) : box.top;
    return top >= document.getElementById("filters").getBoundingClientRect().bottom - 1 && top < innerHeight - 10;
}"""


def tool(name, body):
    return f'@mcp.tool()\ndef {name}(text: str):\n    """Does {name}."""\n    {body}\n'


@pytest.fixture
def monorepo(project):
    """`status` is harmless in `docs` alone. The pings share one sink, and the readers' findings are folded."""
    pings = "".join(tool(name, f'ping(text + ".{name}.internal")') for name in PINGS)
    readers = "".join(tool(name, f"return open(text).read()  # /srv/{name}") for name in READERS)
    project(
        {
            "docs/server.py": HEAD.format("docs") + tool("status", "return 1"),
            "files/server.py": HEAD.format("files") + readers + tool("status", 'return eval("1 + " + text)'),
            "net/server.py": HEAD.format("net") + 'def ping(host):\n    os.system("ping " + host)\n' + pings,
            **{f"{folder}/pyproject.toml": "" for folder in ("docs", "files", "net")},
        }
    )
    return schemalint.check(select=["sink"])


def choose(page, control, label):
    page.get_by_label(control, exact=True).select_option(label=label)


def row(page, name, server):
    return page.locator(".tool", has=page.locator(f".who:has(code:text-is('{name}')):has(small:text-is('{server}'))"))


def messages(page):
    return page.locator(".message:visible").all_inner_texts()


def names(page):
    return page.locator(".tool-name:visible").all_inner_texts()


def view(page):
    controls = page.locator("#filters :is(input, select)").evaluate_all("(all) => all.map((each) => each.value)")
    return controls, names(page), messages(page), page.locator("output").inner_text()


def test_a_tool_has_its_own_findings_and_not_its_namesakes(show, monorepo):
    page = show(monorepo)

    assert "finding" not in row(page, "status", "docs").text_content()
    page.get_by_role("searchbox").fill("status")
    row(page, "status", "files").locator("summary").first.click()
    row(page, "status", "files").get_by_text("Show 1 finding").click()

    assert page.locator(".who:visible small").all_inner_texts() == ["files"]
    assert page.locator(".origin:visible .place").all_inner_texts() == ["files/server.py:55:12"]


def test_namesakes_on_one_server_are_told_apart(show, project):
    project(
        HEAD.format("one") + tool("run", "return 1") + tool("other", 'eval("1" + text)').replace("()", '("run")', 1)
    )

    page = show(schemalint.check(select=["sink"]))

    assert [each.get_by_text("Show 1 finding").count() for each in page.locator(".tool").all()] == [1, 0]


def test_a_shared_sink_counts_for_every_server_that_reaches_it(show, project):
    servers = {f"{name}.py": f"import util\n{HEAD.format(name)}{tool('go', 'util.ping(text)')}" for name in ("a", "b")}
    project({"util.py": 'import os\ndef ping(host):\n    os.system("ping " + host)\n', **servers})
    page = show(schemalint.check(select=["sink"]))

    choose(page, "Server", "b")

    assert page.locator("figcaption:visible").all_inner_texts() == ["b.py", "util.py"]


def test_servers_are_ranked_and_lead_to_their_findings(show, monorepo):
    risks = {"docs": 3, "files": 71, "net": 88}
    tools = tuple(each._replace(risk=risks[each.server], roles=()) for each in monorepo.tools)
    page = show(monorepo._replace(tools=tools))

    rows = [each.inner_text().split()[:5] for each in page.locator(".server").all()]
    assert rows == [["net", "88", "1", "–", "12"], ["files", "71", "1", "12", "13"], ["docs", "3", "–", "–", "1"]]
    page.locator(".server").first.get_by_role("link", name="1", exact=True).click()
    assert page.locator("output").inner_text() == "12 of 26 tools, 1 of 14 findings"


def test_a_server_that_can_leak_private_data_says_through_which_tools(show, monorepo):
    roles = {"read_a": ("outside_text", "private_data"), "read_b": ("sends_out",), "ping_a": ("sends_out",)}
    tools = tuple(each._replace(roles=roles.get(each.tool.name, ())) for each in monorepo.tools)
    page = show(monorepo._replace(tools=tools))

    page.get_by_text("can leak private data").click()

    assert page.locator(".trifecta li").all_inner_texts()[-1] == "sends data out: read_b"


def test_tools_and_their_findings_are_filtered_by_ability(show, monorepo):
    at = span("net/server.py", "os.system")
    can = {
        "ping_c": {"abilities": (Ability("execute", "code", "os.system", at, "ping"),)},
        "read_k": {"abilities": (Ability("execute", "definition", "its name", at),), "unknown": Label(at, "a plug-in")},
    }
    tools = (
        each._replace(**{"abilities": (), "unknown": None, **can.get(each.tool.name, {})}) for each in monorepo.tools
    )
    page = show(monorepo._replace(tools=tuple(tools)))

    page.get_by_label("Ability").select_option("execute")

    assert sorted(names(page)) == ["ping_c", "read_k"]
    assert page.locator(".names:visible").all_inner_texts() == ["ping_c", "read_k"]
    assert row(page, "ping_c", "net").locator(".evidence").text_content().split() == [
        *("execute", "os.system", "on", "ping", "net/server.py:5")
    ]
    assert row(page, "read_k", "files").locator(".chips").inner_text().split() == ["execute?", "unknown"]
    page.get_by_label("Ability").select_option("unknown")
    assert names(page) == ["read_k"]


def test_the_address_of_a_filter_gives_the_same_view(show, monorepo):
    page = show(monorepo)
    choose(page, "Server", "files")
    page.get_by_role("searchbox").fill("read_j & =#")
    page.get_by_role("searchbox").fill("read_j /srv")
    seen = view(page)

    copy = show(monorepo, "#" + page.url.partition("#")[2])
    page.reload()

    assert seen[1] == ["read_j"]
    assert view(copy) == view(page) == seen


@pytest.mark.parametrize("scripts", [True, False])
def test_the_address_of_a_folded_finding_brings_it_into_view(show, monorepo, scripts):
    address = show(monorepo).locator(".rest .instance", has_text="read_h").locator("a.place").get_attribute("href")

    page = show(monorepo, address, java_script_enabled=scripts)

    assert "read_h" in page.locator(address).inner_text()
    assert page.locator(address).evaluate(IS_UNCOVERED)


def test_back_and_forward_keep_the_controls_and_the_lists_together(show, monorepo):
    page = show(monorepo)
    views = [view(page)]
    page.get_by_role("searchbox").press_sequentially("read")
    views.append(view(page))
    row(page, "read_b", "files").locator("summary").first.click()
    row(page, "read_b", "files").get_by_text("Show 1 finding").click()
    last = view(page)

    page.go_back()
    assert view(page) == views[1] != last
    assert row(page, "read_b", "files").get_by_text("Show 1 finding").is_visible()
    page.go_back()
    assert view(page) == views[0]
    page.go_forward()
    page.go_forward()
    assert view(page) == last


def test_reloading_keeps_what_was_unfolded_and_the_theme(show, monorepo):
    page = show(monorepo, color_scheme="light")
    page.get_by_text("16 more tools").click()
    page.get_by_text("Switch theme").click()

    page.reload()

    assert len(names(page)) == 26
    assert page.locator("html").get_attribute("data-theme") == "dark"


def test_an_address_from_another_report_says_what_became_of_it(show, monorepo):
    page = show(monorepo, "#tool=tool-gone-123456&severity=error")

    assert "does not have" in page.locator("#stale").inner_text()
    assert page.locator("#stale").is_visible()
    assert page.locator("output").inner_text() == "13 of 26 tools, 2 of 14 findings"


def test_search_finds_a_tool_that_is_folded_under_more_tools(show, monorepo):
    page = show(monorepo)
    assert "9 more tools)" in " ".join(messages(page))
    assert "ping_l" not in names(page)

    page.get_by_role("searchbox").fill("ping_l")

    assert names(page) == ["ping_l"]
    assert messages(page) == ["the model can run shell commands through text in tool ping_l"]


@pytest.mark.parametrize(("name", "other"), [("ping_g", "ping_a"), ("read_g", "read_a")], ids=["shared", "folded"])
def test_filtering_by_a_tool_shows_its_code_alone(show, monorepo, name, other):
    page = show(monorepo)
    before = messages(page)

    choose(page, "Tool", f"{name} (1)")

    assert f"def {name}(text: str):" in page.locator(".line:visible").all_inner_texts()
    assert other not in page.locator("#findings").inner_text()
    page.get_by_role("button", name="Clear").click()
    assert messages(page) == before


def test_filtering_while_scrolled_down_shows_the_first_match(show, monorepo):
    page = show(monorepo)
    page.get_by_text("11 more findings").click()
    page.locator(".instance").last.scroll_into_view_if_needed()

    choose(page, "Server", "files")

    assert page.locator(".instance:visible").first.evaluate(IS_UNCOVERED)


def test_tabbing_upwards_keeps_the_focus_from_under_the_bar(show, monorepo):
    page = show(monorepo, viewport={"width": 1000, "height": 500})
    page.locator("#findings a:visible").last.focus()

    for _ in range(22):
        page.keyboard.press("Shift+Tab")
        assert page.locator("section :focus").evaluate(IS_UNCOVERED)


def test_print_has_all_that_the_filter_shows_in_dark_ink(show, monorepo):
    page = show(monorepo, color_scheme="light", viewport={"width": 690, "height": 1000})
    ink = page.evaluate("getComputedStyle(document.body).color")
    page.get_by_text("Switch theme").click()
    choose(page, "Server", "files")

    page.emulate_media(media="print")

    printed = page.locator("main").inner_text()
    assert page.evaluate("getComputedStyle(document.body).color") == ink
    assert all(f"def {name}(" in printed for name in READERS)
    assert [reason != "" for reason in page.locator(".tool:not([hidden]) .reason").all_inner_texts()] == [True] * 13
    assert "Filtered by server: files. Shows 13 of 26 tools, 13 of 14 findings." in printed
    assert "ping_a" not in printed
    assert page.evaluate("document.documentElement.scrollWidth") == 690


def test_zero_matches_have_a_message_and_a_way_out(show, monorepo):
    page = show(monorepo)
    assert page.locator(".no-match:visible").count() == 0

    page.get_by_role("searchbox").fill("nothing-has-this")

    said = page.locator(".no-match:visible").all_inner_texts()
    assert said == ["No tool matches. Clear the filter", "No finding matches. Clear the filter"]
    page.get_by_text("Clear the filter").first.click()
    assert page.locator("output").inner_text() == "26 tools, 14 findings"


def test_the_title_names_what_was_checked(show, monorepo):
    assert show(schemalint.check("net", "docs/server.py")).title() == "net, docs/server.py: schemalint report"


def test_not_checked_names_the_place_although_no_finding_is_shown(show, project):
    project(HEAD.format("one") + "import plugins\nmcp.add_tool(plugins.load())\n")

    page = show(schemalint.check(select=["sink"]))

    assert page.locator(".caveat").inner_text().endswith("could not be followed, at server.py:5.")
    assert "server.py:5 a tool here was not checked" in page.locator("#unchecked").text_content()


def test_a_phone_needs_no_sideways_scrolling_for_the_servers(show, monorepo):
    page = show(monorepo, viewport={"width": 360, "height": 700})

    assert page.evaluate("document.documentElement.scrollWidth") == 360
