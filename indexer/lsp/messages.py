"""Tell the user what a list of places cannot: how sure it is, and what it lacks."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from indexer.lsp.errors import describe
from indexer.query.editing.answers import Found
from indexer.query.wording import left_out
from indexer.vocabulary import Confidence


def doubts(confidences: Iterable[Confidence]) -> str:
    """As in `2 probable, 1 possible`. Empty if all are certain."""
    counts = Counter(confidences)
    return ", ".join(f"{counts[one]:,} {one}" for one in ("probable", "possible") if counts[one])


class Messages:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._warned: set[str] = set()

    def show(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, f"indexer: {text}"))

    def warn_once(self, error: BaseException) -> None:
        """For work that the user did not ask for, and that may fail again at every save."""
        if (text := describe(error)) not in self._warned:
            self._warned.add(text)
            self.show(text, types.MessageType.Warning)

    def explain(
        self, found: Found[Any], unlabelled: Iterable[Confidence] = (), *, is_quiet: bool = False
    ) -> None:
        """Show what bears on this very answer. Notices go to the log, unless it is empty.

        With `is_quiet`, so do the hidden calls, for a question that nearly always has some.
        """
        unsure = doubts(unlabelled)
        # A use as a value explains why nothing calls a function, but is no missing call.
        hidden = left_out(replace(found.hidden, references=0) if found.items else found.hidden)
        sentences = [
            f"Of {len(found.items):,} found, not certain: {unsure}." if unsure else "",
            f"Not shown: {hidden}." if hidden else "",
        ]
        if not found.items or found.is_stale:
            shown, logged = [*sentences, *found.notices], []
        elif is_quiet:
            shown, logged = [], [*sentences, *found.notices]
        else:
            shown, logged = sentences, list(found.notices)
        if text := " ".join(filter(None, shown)):
            self.show(text)
        if text := " ".join(filter(None, logged)):
            self._server.window_log_message(types.LogMessageParams(types.MessageType.Info, text))
