import pytest

from tests.query.support import indexed, replace


def found(index, words, **options):
    return [match.symbol.qualified_name for match in index.search(words, **options).matches]


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("round price", "round_price"),
        ("roundPrice", "round_price"),
        ("gift cart", "GiftCart"),
        ("Cart", "Cart"),
        ("Cart.total", "Cart.total"),
        ("whole cents", "round_price"),  # In a docstring.
        ("amount", "round_price"),  # In a signature.
        ("checko", "checkout"),
    ],
)
def test_the_best_match_is_first(shop, words, best):
    assert found(shop, words)[0] == best


def test_a_class_does_not_lend_its_rank_to_its_methods(tmp_path):
    source = """
        class CookieJar:
            "Keeps what servers have set, and sends it back with each later request."
            def get(self): ...
        """
    assert found(indexed(tmp_path, {"a.py": source}), "jar cookie") == [
        "CookieJar",
        "CookieJar.get",
    ]


def test_tests_can_be_left_out(shop):
    assert found(shop, "currency") == ["Cart.currency", "test_currency"]
    assert found(shop, "currency", tests=False) == ["Cart.currency"]


def test_some_of_the_words_do_when_nothing_has_all(shop):
    answer = shop.search("cents zebra")
    assert answer.matches[0].summary == "Round to whole cents."
    assert "some of them" in answer.notices[0]


@pytest.mark.parametrize(
    "words", ["", "*", '"', "zebra OR", "NEAR(zebra", "zebra:x9 -z9 ^q9", "\udcff"]
)
def test_operators_are_only_text(shop, words):
    assert found(shop, words) == []


def test_search_keeps_in_step_with_edits(tmp_path):
    index = indexed(tmp_path, {"a.py": "def fetchUserName(): ...\ndef 合計(): ..."})
    assert found(index, "user") == ["fetchUserName"]
    replace(tmp_path, "a.py", "fetchUserName", "load_account")
    assert (found(index, "user"), found(index, "account")) == ([], ["load_account"])
    assert found(index, "合計") == ["合計"]
