"""What to give a runner for it to run some of the tests."""

from __future__ import annotations

from collections.abc import Collection, Set

from indexer.languages.conventions import RunnerArguments
from indexer.languages.python.conventions.collection.collector import Collector, Item
from indexer.paths import folders_above, join, parent


def for_pytest(collector: Collector, ids: Set[str], whole: Set[str]) -> RunnerArguments:
    places = collector.places
    chosen = {test_id: item for test_id, item in collector.items.items() if test_id in ids}
    sure = {test.id for test in collector.tests if test.is_sure}
    paths: set[str] = set()
    single, stand_ins, left_out = [], set(), []
    if "" in whole:  # Also where no test is known, as a plugin may find some.
        folders = collector.names.index.folders()
        paths.update(one for one in folders if places.start_of(one, is_folder=True) == one)
    for test_id, item in chosen.items():
        if not item.by_pytest or (start := places.start_of(item.path)) is None:
            left_out.append(test_id)
            continue
        path = _path_for(collector, item)
        # A folder goes no higher than a test path, above which pytest would find more.
        if wider := [one for one in (path, *folders_above(path)) if one in whole]:
            paths.add(
                places.stand_in(max(wider[-1], start, key=len)) if wider[-1] != path else path
            )
        elif test_id in sure and path == item.path:
            single.append(item)
        else:
            paths.add(path)
            stand_ins.update({path} - {item.path})
    outermost = {one for one in paths if paths.isdisjoint(folders_above(one))}
    alone = (i.id for i in single if outermost.isdisjoint((i.path, *folders_above(i.path))))
    arguments = sorted((*(one or "." for one in outermost), *alone))
    return RunnerArguments(arguments, left_out, sorted(one or "." for one in stand_ins & outermost))


def _path_for(collector: Collector, item: Item) -> str:
    """The file, unless naming it would make pytest collect more or less than it does by itself."""
    path, places = item.path, collector.places
    if "[" in path or "::" in path:  # pytest would take the rest for a part of an id.
        path = next(one for one in folders_above(path) if "[" not in one and "::" not in one)
    elif not item.names and (source := collector.names.sources.get(path)):
        suite = places.suite_of(path)
        is_test_file = item.by_unittest or (suite and suite.takes_as_module(path))
        if not is_test_file and (path.endswith("conftest.py") or collector.has_tests(source)):
            path = parent(path)
    return min(places.stand_in(item.path), path, key=len)


def for_unittest(
    collector: Collector, ids: Collection[str], whole: Set[str], *, is_django: bool
) -> RunnerArguments:
    """Dotted labels. A folder is spelled out, since a package as a label loads nothing."""
    chosen = [collector.items[one] for one in ids if one in collector.items]
    run = [item for item in chosen if item.by_unittest]
    files = {
        item.path
        for item in run
        if not item.is_sure
        or not whole.isdisjoint((item.path, *folders_above(item.path)))
        or "load_tests" in collector.names.names(item.chain[-1])  # It may replace any test.
    }
    labels = set()
    for item in run:
        module = _module_label(collector, item.path, is_django=is_django)
        labels.add(module if item.path in files else ".".join((module, *item.names)))
    left_out = [item.id for item in chosen if not item.by_unittest and item.path not in files]
    return RunnerArguments(sorted(labels), left_out)


def _module_label(collector: Collector, path: str, *, is_django: bool) -> str:
    sources = collector.names.sources
    for folder in folders_above(path) if is_django else ():
        if join(folder, "manage.py") in sources:
            return path.removeprefix(join(folder, "")).removesuffix(".py").replace("/", ".")
    return sources[path].module.module
