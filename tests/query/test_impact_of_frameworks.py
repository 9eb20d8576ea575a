"""What `impact` claims, and admits, where a framework stands between a change and its users."""

import pytest

from tests.query.support import commit, indexed, replace

FILES = {
    "web.py": """
        from celery import shared_task
        from flask import Flask
        app = Flask(__name__)
        def work(): ...
        @shared_task
        def task(): work()
        def label(): return task.name
        @app.get("/names")
        def names(): return label()
        @app.get("/queues")
        def queues(): task.delay()
        @app.get("/calls")
        def calls(): return task.name, work()
        @app.before_request
        def load(): ...
    """,
    "settings.py": "MIDDLEWARE = []\n",
    "unread.py": "LEVEL = 1\n",
    "imported.py": "DEPTH = 1\n",
    "test_one.py": "import imported\ndef test_one(): ...",
    "test_two.py": "def test_two(): ...",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("web"), FILES)


def test_a_trigger_that_is_reached_through_a_reference_is_only_probable(index):
    assert {one.name: one.confidence for one in index.impact("work").triggers} == {
        "GET /names": "probable",
        "GET /queues": "probable",
        "GET /calls": "certain",
        "web.task": "certain",
    }


def test_a_hook_says_that_its_routes_are_not_listed(index):
    answer = index.impact("load")
    assert not answer.complete and "hook runs for are not listed: load" in answer.notices[0]


def test_an_override_of_a_dependency_is_a_hook(tmp_path):
    source = """
        from fastapi import FastAPI
        app = FastAPI()
        def real(): ...
        def other(): ...
        app.dependency_overrides[real] = other
    """
    answer = indexed(tmp_path, {"api.py": source}).impact("other")
    assert [(one.kind, one.name) for one in answer.triggers] == [("hook", "dependency_overrides")]
    assert not answer.complete


@pytest.mark.parametrize(
    ("name", "path", "old", "new", "tests"),
    [
        ("MIDDLEWARE", "settings.py", "[]", "['a.B']", 2),
        ("LEVEL", "unread.py", "1", "2", 2),
        ("DEPTH", "imported.py", "1", "2", 1),
    ],
)
def test_a_variable_selects_what_a_diff_of_it_does(tmp_path, name, path, old, new, tests):
    index = indexed(tmp_path, {one: text for one, text in FILES.items() if one != "web.py"})
    commit(tmp_path)
    answer = index.impact(name)
    replace(tmp_path, path, old, new)
    assert answer.affected_tests == index.diff_impact().affected_tests
    assert len(answer.affected_tests) == tests
