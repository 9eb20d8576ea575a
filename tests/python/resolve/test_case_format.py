"""A wrong or misspelt mark cannot pass unnoticed."""

import pytest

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
