import pytest

from indexer import Hidden, QueryError, UnknownSymbolError
from tests.query.support import indexed


def callers_of(answer):
    return [(call.caller, call.depth) for call in answer.calls]


def test_callers_come_with_their_place_and_tests_last(shop):
    answer = shop.callers("Cart.total")
    assert [(call.caller, call.path, call.line) for call in answer.calls] == [
        ("GiftCart.wrap", "shop/cart.py", 38),
        ("checkout", "shop/service.py", 20),
        ("test_total", "tests/test_cart.py", 5),
    ]


def test_what_is_hidden_is_counted_and_can_be_listed(shop):
    hidden = shop.callers("Cart.total", tests=False).hidden
    assert (hidden.in_tests, hidden.less_confident + hidden.unresolved) == (1, 1)
    assert callers_of(shop.callers("Cart.total", unresolved=True)) == [("mystery", 1)]


def test_an_empty_answer_tells_nothing_from_not_known(tmp_path):
    classes = "".join(f"class C{number}:\n    def flush_all(self): ...\n" for number in range(60))
    index = indexed(tmp_path, {"a.py": f"{classes}def lonely(): ...\ndef f(x): x.flush_all()\n"})
    assert index.callers("lonely").hidden == Hidden()
    doubtful = index.callers("C0.flush_all")
    assert (doubtful.total, doubtful.hidden.unresolved + doubtful.hidden.less_confident) == (0, 1)


def test_an_empty_answer_mentions_files_that_were_not_read(tmp_path):
    index = indexed(tmp_path, {"a.py": "def f(): ...", "b.py": "\0"})
    assert "1 file" in index.callers("f").notices[0]


def test_the_calls_of_a_deleted_function_can_be_listed(tmp_path):
    index = indexed(tmp_path, {"a.py": "", "b.py": "from a import gone\ngone()"})
    with pytest.raises(UnknownSymbolError, match=r"--unresolved.*1 unresolved call"):
        index.callers("gone")
    (call,) = index.callers("a.py:gone", unresolved=True).calls
    assert (call.path, call.line, call.unresolved) == ("b.py", 2, "missing_name")


def test_a_class_is_called_where_it_is_constructed(shop):
    assert callers_of(shop.callers("GiftCart")) == [("gift", 1)]
    assert {call.caller for call in shop.callers("Cart.__init__").calls} == {
        "gift",
        "run",
        "test_total",
    }


def test_an_abstract_method_lists_each_call_through_it_once(shop):
    (call,) = shop.callers("Job.start").calls
    assert (call.caller, call.via) == ("launch", "Job.start")
    assert shop.callers("Job.start", min_confidence="certain").hidden.less_confident == 1


def test_references_are_shown_on_request(shop):
    assert shop.callers("by_length").hidden.references == 1
    assert callers_of(shop.callers("by_length", references=True)) == [("run", 1)]


def test_deeper_callers_follow_the_call_that_leads_to_them(shop):
    assert callers_of(shop.callers("Cart.total", depth=3, tests=False)) == [
        ("GiftCart.wrap", 1),
        ("gift", 2),
        ("checkout", 1),
        ("run", 2),
        ("main", 3),
    ]


def test_recursion_and_lambdas_end(tmp_path):
    source = """
        def ping(): return lambda: pong()
        def pong(): ping()
        """
    index = indexed(tmp_path, {"a.py": source})
    assert callers_of(index.callers("pong", depth=99)) == [("ping.<lambda>", 1), ("pong", 2)]
    assert [call.callee for call in index.callees("ping", depth=99).calls] == ["pong", "ping"]
    assert [hop.callee for hop in index.path("ping", "ping").hops] == ["pong", "ping"]


def test_callees_list_outside_code_last(shop):
    calls = shop.callees("shop/jobs.py:run").calls
    assert [call.callee for call in calls] == ["launch", "Backup", "builtins.sorted"]
    assert calls[0].callee_path == "shop/jobs.py"
    assert calls[-1].callee_path is None


def test_a_class_makes_the_calls_of_its_methods(shop):
    assert [call.callee for call in shop.callees("Service").calls] == ["Store", "Store.save"]


def test_unresolved_callees_are_counted_and_listed(shop):
    answer = shop.callees("mystery")
    assert (answer.total, answer.hidden.less_confident + answer.hidden.unresolved) == (0, 1)
    (call,) = shop.callees("mystery", unresolved=True).calls
    assert (call.callee, call.unresolved) == ("total", "unknown_receiver")


def test_pages_add_up_to_the_whole(shop):
    whole = shop.callers("Cart.total", depth=5, limit=None)
    calls, offset = (), 0
    while offset is not None:
        page = shop.callers("Cart.total", depth=5, limit=2, offset=offset)
        calls, offset = calls + page.calls, page.next_offset
    assert calls == whole.calls
    assert page.total == len(calls) > 4


@pytest.mark.parametrize("options", [{"limit": 0}, {"offset": -1}, {"min_confidence": "sure"}])
def test_senseless_options_are_refused(shop, options):
    with pytest.raises(QueryError):
        shop.callers("Cart.total", **options)


def test_connections_agree_with_callers_and_callees(shop):
    answer = shop.connections("checkout", depth=2)
    assert answer.direct_callers == shop.callers("checkout").calls
    assert answer.direct_callees == shop.callees("checkout").calls
    assert [call.caller for call in answer.indirect_callers] == ["main"]
    assert answer.affected_files == ("shop/service.py", "main.py")


def test_path_gives_each_hop(shop):
    chain = shop.path("main.py:main", "subprocess.run")
    assert [(hop.caller, hop.line) for hop in chain.hops] == [
        ("main", 6),
        ("run", 32),
        ("checkout", 20),
        ("Service.add", 16),
        ("Store.save", 8),
    ]
    assert chain.hops[0].confidence == "certain"


def test_path_prefers_the_surest_of_the_shortest(tmp_path):
    source = """
        class A:
            def go(self): end()
        class B(A):
            def go(self): ...
        def sure(): end()
        def end(): ...
        def start(a: A):
            a.go()
            sure()
        """
    chain = indexed(tmp_path, {"a.py": source}).path("start", "end")
    assert [hop.callee for hop in chain.hops] == ["sure", "end"]


def test_a_missing_path_says_what_might_find_one(shop):
    assert "--references" in shop.path("shop/jobs.py:run", "by_length").notices[0]
    assert (
        "--min-confidence"
        in shop.path("launch", "Report.start", min_confidence="certain").notices[0]
    )
    assert "1 unresolved call" in shop.path("mystery", "launch").notices[0]
    chain = shop.path("round_price", "launch")
    assert (chain.found, chain.hops, chain.notices) == (False, (), ())


def links_of(graph):
    names = [node.qualified_name for node in graph.nodes]
    return {(names[link.caller], names[link.callee], link.confidence) for link in graph.links}


def test_graph_holds_both_sides(shop):
    assert links_of(shop.graph("launch")) == {
        ("run", "launch", "certain"),
        ("launch", "Backup.start", "probable"),
        ("launch", "Report.start", "probable"),
    }
    assert links_of(shop.graph("Job.start", direction="callers", depth=2)) == {
        ("launch", "Job.start", "probable"),
        ("run", "launch", "certain"),
    }


def test_a_large_graph_keeps_the_nearest_nodes(shop):
    graph = shop.graph("round_price", depth=9, limit=2, tests=False)
    assert [node.qualified_name for node in graph.nodes] == ["round_price", "Cart.total"]
    assert graph.total > 2
    assert len(graph.notices) == 2
    with pytest.raises(QueryError):
        shop.graph("launch", direction="sideways")


def test_stats_count_every_written_call_once(tmp_path):
    source = """
        class A:
            def go(self): ...
        class B(A):
            def go(self): ...
        def f(a: A, x):
            a.go()
            f(len(x), x.nowhere())
        """
    index = indexed(tmp_path, {"a.py": source, "tests/test_a.py": "print()"})
    stats = index.stats(tests=False)
    assert (stats.files, stats.calls, stats.resolved, stats.outside, stats.unresolved) == (
        1,
        4,
        2,
        1,
        1,
    )
    assert (stats.share_with_several_candidates, stats.mean_candidates) == (0.5, 1.5)
    assert stats.by_confidence == {"probable": 2, "certain": 1}
    assert sum(stats.by_reason.values()) == 3
    assert sum(stats.by_kind.values()) == stats.by_syntax["call"] == 4
    assert index.stats().outside == 2
    assert index.stats(min_confidence="certain").resolved == 1
