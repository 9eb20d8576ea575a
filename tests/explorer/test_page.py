"""The page's main jobs, in Chromium."""

import re
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.explorer.serving import MARKUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
PATIENCE = 60_000

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="There is no chromium on PATH.")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def tab(server):
    """One for all tests, as loading it is most of their cost."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        tab.set_default_timeout(PATIENCE)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("dialog", lambda dialog: tab.faults.append(dialog.message))
        tab.on("console", lambda said: "Policy" in said.text and tab.faults.append(said.text))
        tab.on("request", lambda one: one.url.startswith(server.url) or tab.faults.append(one.url))
        tab.version = None
        yield tab
        browser.close()


@pytest.fixture
def page(tab, server):
    def visit(view):
        # By way of an empty view, so that no test sees what the last one left.
        tab.goto(f"{server.url}#/search")
        # Or the page would notice an earlier edit, and redraw, in the middle of the test.
        if (version := server.ask("pulse")["version"]) != tab.version:
            tab.version = version
            tab.reload()
            expect(tab.locator("#workspace")).to_have_text(server.root.name)
        expect(tab.locator("h1")).to_have_text("Search for “”")
        tab.goto(f"{server.url}#/{view}")
        expect(tab.get_by_text("Search for “”")).to_have_count(0)
        expect(tab.locator("#stage[aria-busy]")).to_have_count(0)

    tab.visit = visit
    yield tab
    faults, tab.faults[:] = list(tab.faults), []
    assert faults == []


def names(page, side):
    return page.locator(f".{side} .row > .name")


def title(page):
    return page.locator("h1 .name")


def test_the_map_shows_sizes_dependencies_and_cycles_and_descends(page):
    page.visit("")
    shop, web = (page.locator(".box", has_text=name) for name in ("shop", "web"))
    assert shop.bounding_box()["width"] > web.bounding_box()["width"]
    assert shop.bounding_box()["y"] > web.bounding_box()["y"]
    expect(page.locator(".inspector")).to_contain_text("1 import cycle at any depth")
    expect(page.get_by_role("link", name="Leave them out")).to_have_attribute(
        "href", "#/map?tests=0"
    )
    web.hover()
    expect(page.locator(".inspector")).to_contain_text(
        re.compile("1 import cycle inside.*Uses.*shop")
    )
    expect(page.locator(".arrow.is-out")).to_have_count(1)

    web.click()
    expect(page.get_by_role("img", name="in an import cycle")).to_have_count(2)
    expect(page.locator(".arrow.closing")).to_have_count(1)
    page.locator(".cycle a.name").click()
    expect(page.locator(".marked")).to_contain_text("from web import")
    page.go_back()
    page.locator(".box", has_text="forms.py").click()
    expect(title(page)).to_have_text("forms.py")


def test_search_as_you_type_and_walk_the_graph_by_keyboard(page):
    page.visit("symbol?q=main")
    page.keyboard.press("/")
    page.keyboard.type("round pr")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("round_price")
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text("round_price")
    assert page.url.endswith("#/symbol?path=shop/cart.py&name=round_price")

    page.keyboard.press("h")
    page.keyboard.press("ArrowRight")
    opened = ["Cart.total", "GiftCart.wrap", "checkout", "test_total"]
    expect(names(page, "callers")).to_have_text(opened)
    for key in "j", "j", "ArrowDown", "Enter":  # Past the count of hidden calls.
        page.keyboard.press(key)
    expect(title(page)).to_have_text("checkout")

    page.go_back()
    expect(names(page, "callers")).to_have_text(opened)
    expect(names(page, "callers").nth(2)).to_be_focused()
    page.keyboard.press("u")
    expect(title(page)).to_have_text("cart.py")
    page.keyboard.press("5")
    expect(page.locator("h1")).to_have_text("Path")


def test_a_symbol_has_callers_left_callees_right_and_links_in_its_source(page):
    page.visit("symbol?q=launch")
    left, middle, right = (
        page.locator(one).bounding_box()["x"] for one in (".callers", ".code", ".callees")
    )
    assert left < middle < right
    expect(names(page, "callers")).to_have_text(["run"])
    expect(page.locator(".code .keyword")).to_have_text(["def", "return"])
    expect(page.locator(".callees .confidence").first).to_have_text("probable")

    start = page.locator(".code a", has_text="start")
    expect(start).to_have_css("text-decoration-style", "dashed")
    start.click()
    candidates = page.get_by_role("dialog").get_by_role("link")
    expect(candidates).to_have_text(["Backup.start", "Report.start"])
    candidates.last.click()
    expect(title(page)).to_have_text("Report.start")
    page.locator(".relatives").get_by_role("link", name="Job.start").click()
    expect(page.locator(".relatives .name")).to_have_text(["Backup.start", "Report.start"])


def test_each_overload_has_its_own_url_and_callers(page):
    page.visit("symbol?q=units::part")
    expect(page.locator(".code .keyword").first).to_have_text("double")
    page.locator(".code .site", has_text=re.compile("^scale$")).click()
    expect(page.locator(".code")).to_contain_text("double scale(double x)")
    expect(names(page, "callers")).to_have_text(["units::part"])
    page.get_by_role("link", name="scale(int x)").click()
    expect(names(page, "callers")).to_have_text(["units::whole"])
    assert "name=units::scale&overload=1-" in page.url


def test_a_view_names_the_file_that_it_shows_and_what_it_counts(page):
    page.visit("symbol?q=Dial::turn")
    expect(page.locator(".crumbs a")).to_have_text(
        ["Workspace", "native", "dial.cc", "units", "Dial"]
    )
    destructor = page.locator(".callees .row", has_text="~Dial")
    expect(destructor.locator(".facts > *")).to_have_text(["certain", "native/dial.h:1"])
    page.get_by_role("link", name="dial.cc").click()
    expect(page.locator(".callers .tally")).to_have_text("0 calls")
    page.locator(".callers").get_by_role("link", name="the map").click()
    expect(page.locator("h1")).to_have_text("native")


def test_source_is_copied_as_it_is_written_and_a_nested_definition_is_a_link(page, server):
    page.visit("symbol?path=main.py")
    page.locator(".code").select_text()
    assert (
        page.evaluate("String(getSelection())").strip()
        == (server.root / "main.py").read_text().strip()
    )
    page.locator(".code a.defined").click()
    expect(title(page)).to_have_text("main")


def test_a_call_of_outside_code_leads_to_its_callers(page):
    page.visit("symbol?q=Store.save")
    page.locator(".code a", has_text="run").click()
    expect(title(page)).to_have_text("subprocess.run")
    expect(names(page, "callers")).to_have_text(["Store.save"])


def test_hidden_calls_are_counted_and_the_filters_are_in_the_url(page):
    page.visit("symbol?q=Cart.total")
    page.get_by_label("Tests").uncheck()
    expect(names(page, "callers")).to_have_text(["GiftCart.wrap", "checkout"])
    expect(page.locator(".callers .hidden li")).to_have_text(["1 less sure call", "1 in tests"])
    page.get_by_role("link", name="1 less sure call").click()
    expect(page.locator(".callers .confidence")).to_have_text(["certain", "certain", "possible"])

    page.reload()
    expect(page.get_by_label("Confidence")).to_have_value("possible")
    expect(page.get_by_label("Tests")).not_to_be_checked()
    names(page, "callers").last.click()
    expect(title(page)).to_have_text("mystery")
    assert "tests=0&confidence=possible" in page.url
    page.get_by_role("button", name="1 unresolved call").click()
    expect(page.locator(".callees .confidence")).to_have_text(["unresolved", "possible"])


def test_a_guess_does_not_share_the_row_of_a_certain_call(page):
    page.visit("symbol?q=Bell.ring")
    expect(page.locator(".callers .row .facts")).to_have_text(
        ["certainthis file:6", "probablethis file:7"]
    )


def test_a_save_refreshes_the_view_in_place_and_shows_as_impact(page, edit):
    page.visit("impact")
    expect(page.locator(".state h2")).to_have_text("No changes")
    page.visit("symbol?q=Store.save")
    page.get_by_role("button", name="Callers of Service.add").click()
    edit(
        "shop/service.py", '["save", row])', '["keep", row])\n\n\ndef again():\n    Store().save(1)'
    )
    expect(names(page, "callers")).to_have_text(["again", "Service.add", "checkout"])
    expect(page.locator(".code")).to_contain_text('"keep"')

    page.locator("#views").get_by_role("link", name="Impact").click()
    expect(page.locator(".fold").first.locator(".name")).to_have_text(["Store.save", "again"])
    expect(page.locator(".way", has_text="/checkout")).to_contain_text("pay")
    page.get_by_label("Revision").fill("nowhere")
    page.keyboard.press("Enter")
    expect(page.locator(".failure")).to_contain_text("nowhere")


def test_a_view_that_opened_in_the_background_shows_a_save_made_meanwhile(page, server, edit):
    hidden = page.context.browser.new_page()
    hidden.add_init_script(
        "Object.defineProperty(document, 'hidden', { value: true, writable: true })"
    )
    with closing(hidden):
        hidden.goto(f"{server.url}#/symbol?q=Store.save")
        expect(hidden.locator(".code")).to_contain_text('"save"')
        expect(hidden.locator("#workspace")).to_have_text(server.root.name)
        edit("shop/service.py", '"save"', '"keep"')
        hidden.evaluate("document.hidden = false")
        expect(hidden.locator(".code")).to_contain_text('"keep"')


def test_an_empty_hierarchy_or_search_says_what_it_could_not_see(page, edit):
    edit("odd/bells.py", "thing.ring()", "thing.ring(")
    page.visit("symbol?q=Bell.ring")
    page.get_by_text("Overridden by").click()
    expect(page.locator(".relatives .notices")).to_contain_text("read in full: odd/bells.py")
    page.keyboard.press("/")
    page.keyboard.type("zzz")
    expect(page.locator(".menu .none")).to_contain_text("read in full: odd/bells.py")
    page.keyboard.press("Escape")


def test_a_long_list_and_a_long_source_come_in_parts(page, edit):
    callers = "".join(f"def user_{number}():\n    convert()\n\n" for number in range(110))
    edit("odd/readings.py", "def label", f"{callers}def label")
    page.visit("symbol?q=convert")
    expect(names(page, "callers")).to_have_count(60)
    page.get_by_role("button", name="Show 52 more").click()
    expect(names(page, "callers")).to_have_count(112)
    page.keyboard.press("u")
    page.get_by_role("button", name="Show 45 more lines").click()
    expect(page.locator(".code-line")).to_have_count(345)
    page.keyboard.press("/")
    page.keyboard.type("user")
    page.get_by_text("See all 110 matches").click()
    page.get_by_role("button", name="Show 60 more").click()
    expect(page.locator(".line")).to_have_count(110)


def test_the_impact_of_one_symbol(page):
    page.visit("symbol?q=round_price")
    page.locator(".symbol").get_by_role("link", name="Impact").click()
    expect(page.locator("h1")).to_have_text("Impact of round_price")
    page.get_by_text("Tests to run").click()
    expect(page.get_by_text("tests/test_cart.py::test_total")).to_be_visible()


@pytest.mark.parametrize(("symbol", "is_open"), [("round_price", False), ("markup", True)])
def test_many_notices_fold_unless_the_impact_is_empty(page, server, symbol, is_open):
    answer = server.ask("impact", q=symbol) | {"notices": ["One.", "Two.", "Three."]}
    page.route("**/api/impact?*", lambda route: route.fulfill(json=answer), times=1)
    page.visit(f"impact?q={symbol}")
    expect(page.get_by_text("Three.")).to_be_visible(visible=is_open)
    page.get_by_text("Limits of this answer").click()
    expect(page.get_by_text("Three.")).to_be_visible(visible=not is_open)


def test_the_ways_in(page):
    page.visit("ways-in")
    expect(page.locator(".way .what")).to_have_text(["POST/checkout"])
    page.get_by_role("link", name="Scripts").click()
    page.locator(".way").get_by_role("link", name="main.py").click()
    expect(names(page, "callees")).to_have_text(["main"])


def test_the_dead_code(page):
    page.visit("dead")
    page.get_by_label("Filter by name or path").fill("service gi")
    expect(page.locator(".line .name")).to_have_text(["gift"])
    page.get_by_label("Filter by name or path").fill("checkout")
    expect(page.locator(".state h2")).to_have_text("No match")


def test_the_path_between_two_symbols(page):
    page.visit("symbol?q=pay")
    page.get_by_role("link", name="Path from").click()
    expect(page.get_by_role("combobox", name="To")).to_be_focused()
    page.keyboard.type("Store.save")
    page.keyboard.press("Enter")
    expect(page.locator(".stop .name")).to_have_text(
        ["pay", "checkout", "Service.add", "Store.save"]
    )
    page.get_by_role("link", name="Swap").click()
    expect(page.locator(".state h2")).to_have_text("No path is seen")


def test_names_and_source_stay_text(page):
    page.visit("symbol?q=markup")
    expect(page.locator(".code")).to_contain_text(f"</script>{MARKUP}\\u202e")
    page.keyboard.press("u")
    expect(title(page)).to_have_text(f"{MARKUP}.py")
    expect(page.locator("#stage img")).to_have_count(0)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")


def test_an_unclear_name_offers_choices(page):
    page.visit("symbol?q=run")
    page.get_by_role("link", name="shop/jobs.py:run").click()
    expect(names(page, "callees").first).to_have_text("launch")
    page.visit("symbol?q=chekout")
    expect(page.locator(".failure")).to_contain_text(re.compile("Not found.*service.py:checkout"))


def test_waiting_and_a_lost_server_are_said(page, server):
    held = []
    page.visit("symbol?q=main")
    page.route("**/api/symbol?*", lambda route: held.append(route))
    page.route("**/api/pulse?*", lambda route: route.abort())
    page.goto(f"{server.url}#/symbol?q=gift")
    expect(page.locator(".state h2")).to_have_text("Loading…")
    expect(page.locator("#alarm")).to_contain_text("The server has stopped.")
    held[0].abort()
    expect(page.locator(".state h2")).to_have_text("No connection")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(title(page)).to_have_text("gift")
    expect(page.locator("#pulse")).to_have_text("Live")


def test_dark_follows_the_system_and_the_reader_and_a_narrow_window_fits(page):
    light, dark = "rgb(246, 247, 249)", "rgb(20, 23, 28)"
    page.visit("symbol?q=Cart")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.keyboard.press("d")
    expect(page.locator("body")).to_have_css("background-color", light)
    page.set_viewport_size({"width": 800, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 800
    assert page.locator(".code").bounding_box()["width"] > 700
    page.set_viewport_size({"width": 1280, "height": 800})
