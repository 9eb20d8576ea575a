"""Decide how a question is answered: how freshly, in which process, or from an earlier reply."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from indexer.api import Index
from indexer.api.pulse import version_of, work_on
from indexer.explorer.jobs import Job, run_apart
from indexer.explorer.questions import QUESTIONS, Reply, as_reply

_KEPT_REPLIES = 50


class Answerer:
    def __init__(self, root: Path, database: Path | None) -> None:
        self._root = root
        self._named = None if database is None else str(database.absolute())
        self._database = Index(root, database=database).database
        self._kept: dict[tuple[str, Job], Reply] = {}  # By the index's version, oldest first.

    def pulse(self) -> Reply:
        about = {"workspace": self._root.name, "version": self._version()}
        return as_reply(about | vars(work_on(self._database)))

    async def answer(self, name: str, parameters: Mapping[str, str]) -> Reply:
        question, work = QUESTIONS[name], work_on(self._database)
        # Comparing the disk with the index takes longer than a search, so a daemon is trusted, and
        # the page asks again after each batch. Only a diff must not trail the disk.
        is_trusted = work.is_watched and not work.problem and not question.reads_git
        given = tuple(sorted(parameters.items()))
        job = Job(str(self._root), self._named, not is_trusted, name, given)
        if is_trusted and not question.is_slow:  # Catching up can be as slow as a rebuild.
            return await asyncio.to_thread(job.run)
        if not (is_trusted and (version := await asyncio.to_thread(self._version))):
            return await run_apart(job)
        reply = self._kept.pop((version, job), None) or await run_apart(job)
        if reply.status == 200:
            self._kept[version, job] = reply
            if len(self._kept) > _KEPT_REPLIES:
                del self._kept[next(iter(self._kept))]
        return reply

    def _version(self) -> str | None:
        return version_of(self._root, self._database)
