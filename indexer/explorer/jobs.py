"""One question of the page, in a form that a child process can be given. That runs this module."""

from typing import NamedTuple

from indexer.api.apart import ChildFailed, answer_parent, ask_child
from indexer.api.browsing import PageIndex
from indexer.explorer.parameters import Parameters
from indexer.explorer.questions import QUESTIONS, Reply, refusal, reply_to


class Job(NamedTuple):
    root: str
    database: str | None
    auto_update: bool
    question: str
    parameters: tuple[tuple[str, str], ...]

    def run(self) -> Reply:
        index = PageIndex(self.root, database=self.database, auto_update=self.auto_update)
        return reply_to(QUESTIONS[self.question], index, Parameters(dict(self.parameters)))


async def run_apart(job: Job) -> Reply:
    """Cancelling this ends the process."""
    try:
        return Reply(*await ask_child("indexer.explorer.jobs", *job))
    except ChildFailed as cause:
        return refusal(f"The question failed ({cause}). Try again.", 500)


if __name__ == "__main__":
    answer_parent(lambda *fields: Job(*fields).run())
