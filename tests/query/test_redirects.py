"""Where the tests go that follow redirects."""

import pytest

from tests.query.support import indexed

APP = """
    import flask
    from flask import Flask, request, url_for
    from flask import redirect as send_on
    from flask_login import LoginManager
    from werkzeug.exceptions import HTTPException
    app = Flask(__name__)
    logins = LoginManager()
    def guard(): logins.login_view = "landing"

    class SeeOther(HTTPException):
        def __init__(self, url): self.url = url
        def get_response(self, *given): return send_on(self.url, 303)
    class Ways:
        def back(self, note, to="/landing"): return send_on(to)
    def onward(to): return send_on(to)

    @app.route("/landing")
    @app.route("/landing/<int:page>")
    def landing(page=0): return ""
    @app.route("/other")
    def other(): return ""
    @app.route("/unnamed")
    def unnamed(): return ""

    @app.route("/named")
    def named(): return send_on(url_for("landing") + "?page=1")
    @app.route("/literal")
    def literal(): return flask.redirect(location=f"/landing/{len(request.args)}")
    @app.route("/chain")
    def chain(): return app.redirect("/named")
    @app.route("/raised")
    def raised(): raise SeeOther(url_for("landing"))
    @app.route("/raised_other")
    def raised_other(): raise SeeOther(url="/other")
    @app.route("/default")
    def default(): return Ways().back("/other")
    @app.route("/passed")
    def passed(): return Ways().back("", "/other")
    @app.route("/guarded")
    def guarded(): guard()
    app.add_url_rule("/first", "first", lambda: send_on("/landing"))
    app.add_url_rule("/second", "second", lambda: send_on("/other"))
    @app.route("/to_form")
    def to_form(): return send_on("/form")

    @app.route("/form", methods=["GET", "POST"])
    def form():
        if request.method == "POST" and request.form:
            return send_on(request.form["next"])
        return ""
    @app.route("/computed")
    def computed(): return send_on(request.args.get("next") or "/landing")
    @app.route("/header")
    def header(): return "", 302, {"Location": "/landing"}
    @app.route("/mapped")
    def mapped(): return next(map(onward, ["/landing"]))
    @app.route("/held")
    def held(): return next(map(send_on, ["/landing"]))
    @app.route("/given/<to>")
    def given(to): return send_on(to)
    """
TO_LANDING = {"named", "literal", "chain", "raised", "default", "guarded", "first"}
TO_OTHER = {"raised_other", "passed", "second"}
TO_ANY = {"form", "computed", "header", "mapped", "held", "given/x"}
SUITE = "from app import app\ndef test_stays(): app.test_client().get('/computed')\n" + "".join(
    f"def test_{url.partition('/')[0]}(): app.test_client().get('/{url}', follow_redirects=True)\n"
    for url in sorted({*TO_LANDING, *TO_OTHER, *TO_ANY, "to_form"})
)


def selected(index, symbol):
    return {one.partition("::test_")[2] for one in index.impact(symbol).affected_tests}


def test_a_redirect_leads_where_it_says(tmp_path):
    index = indexed(tmp_path, {"app.py": APP, "test_app.py": SUITE})
    anywhere = {url.partition("/")[0] for url in TO_ANY}
    assert selected(index, "unnamed") == anywhere
    assert selected(index, "app.landing") == anywhere | TO_LANDING
    assert selected(index, "other") == anywhere | TO_OTHER


def test_options_that_are_passed_on_may_ask_to_follow(tmp_path):
    suite = f"""{SUITE}
def fetch(url, **options): app.test_client().get(url, **options)
def test_helped(): fetch("/named", follow_redirects=True)"""
    assert "helped" in selected(
        indexed(tmp_path, {"app.py": APP, "test_app.py": suite}), "app.landing"
    )


@pytest.mark.parametrize(
    ("more", "test"),
    [
        pytest.param("import flask_security", "named", id="an extension may redirect"),
        pytest.param("import django", "named", id="so may another framework"),
        pytest.param("CODE = 307", "to_form", id="a redirect may keep the method"),
        pytest.param("app.error.url = input()", "raised", id="another writer"),
        pytest.param("KINDS = [SeeOther]", "raised", id="the class is handed on"),
        pytest.param("def go(*a): Ways().back(*a)", "passed", id="arguments do not line up"),
        pytest.param(
            "def go(w): Ways.back(w, '/other', '')", "passed", id="nor do an unbound call's"
        ),
    ],
)
def test_what_is_not_seen_may_lead_to_any_route(tmp_path, more, test):
    index = indexed(tmp_path, {"app.py": f"{APP}\n    {more}", "test_app.py": SUITE})
    assert test in selected(index, "unnamed")
