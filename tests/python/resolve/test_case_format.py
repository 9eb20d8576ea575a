"""A wrong or misspelt mark cannot pass unnoticed."""

import sys

import pytest

from tests.python.resolve import runs
from tests.python.resolve.marks import failures
from tests.python.resolve.suites import parse_suite


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("=== a\nf()  # call f -> nothing\n", "no valid mark"),
        ("=== a\nf()  # calls f -> f | certain\n", "no valid mark"),
        ("=== a\nf()\n", "has no mark"),
        ("=== a\n=== a\n", "stand twice"),
    ],
)
def test_a_malformed_suite_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        list(parse_suite("suite", text))


@pytest.mark.parametrize(
    ("claim", "correction"),
    [
        ("nothing", "targets = ['zoo.py:one']"),
        ("main.py:one", "targets = ['zoo.py:one']"),
        ("one, two", "targets = ['zoo.py:one']"),
        ("one | confidence=probable", "confidence = ['certain']"),
        ("one | possible=two", "possible = []"),
    ],
)
def test_a_wrong_mark_fails(workspace, claim, correction):
    [case] = parse_suite("suite", f"=== a\nfrom zoo import one\none()  # calls one -> {claim}\n")
    workspace.index(case.files)
    [failure] = failures(case, workspace.database)
    assert failure.endswith(f"but {correction}")


def test_a_trigger_mark_lists_all_of_a_definitions_triggers(workspace):
    text = "=== a\nimport celery\n@celery.shared_task\ndef f(): ...  # trigger task -> nothing\n"
    [case] = parse_suite("suite", text)
    workspace.index(case.files)
    [failure] = failures(case, workspace.database)
    assert failure.endswith("but triggers = [('task', 'main.f')]")


RUN = """=== a
from concurrent.futures import ThreadPoolExecutor
from zoo import one, two
class Made:
    def __init__(self): ...
def idle(): ...  # trigger task -> idle
one()  # calls one -> one
two()  # calls two -> one
Made()  # calls Made -> Made, Made.__init__
ThreadPoolExecutor().submit(two).result()  # indirect * -> two
len("")  # indirect * -> two, Made
# Limit: it is not compared.
one()  # calls one -> nothing
one()  # calls one -> nothing
"""


def test_a_mark_that_the_run_contradicts_fails():
    [case] = parse_suite("suite", RUN)
    found = [
        (one.split(":")[1], one.split("but ")[1]) for one in runs.failures(case, sys.executable)
    ]
    assert found == [
        ("5", "it never ran ['main.py:idle']"),
        ("7", "it also ran ['zoo.py:two']"),
        ("7", "it never ran ['zoo.py:one']"),
        ("10", "it never ran ['main.py:Made', 'zoo.py:two']"),
        ("13", "it also ran ['zoo.py:one']"),
    ]


def test_a_program_that_stops_early_fails():
    [case] = parse_suite("suite", "=== a\nraise SystemExit(len(''))  # calls len -> nothing\n")
    [failure] = runs.failures(case, sys.executable)
    assert failure.startswith("main.py did not reach its end")
