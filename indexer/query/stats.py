"""How much of the workspace is resolved, and by what means."""

from typing import Any

from indexer.query.answers.counts import Stats
from indexer.query.completeness import rely_on_all_files
from indexer.query.families import name_list
from indexer.query.snapshot import Snapshot


def stats(snapshot: Snapshot) -> Stats:
    rely_on_all_files(snapshot)
    is_wanted = f"language IN {name_list(snapshot.families.surveyed())}"
    files = f"(SELECT id FROM files WHERE {is_wanted} AND ({snapshot.tests:d} OR NOT is_test))"
    sites = f"call_sites s WHERE s.file_id IN {files}"
    calls = f"{sites} AND s.syntax = 'call'"
    candidates = f"resolutions r JOIN {calls} AND s.id = r.site_id"
    accepted = snapshot.accepted_sql()

    def totals(column: str, rows: str) -> dict[Any, int]:
        return dict(
            snapshot.rows(f"SELECT {column}, count(*) FROM {rows} GROUP BY 1 ORDER BY 2 DESC, 1")
        )

    widths = snapshot.rows(
        f"""
        SELECT (SELECT count(DISTINCT callee_id) FROM resolutions r
                WHERE r.site_id = s.id AND {accepted}),
            s.outside_name IS NOT NULL AND s.unresolved IS NULL, count(*)
        FROM {calls} GROUP BY 1, 2
        """
    )
    resolved = sum(number for width, _, number in widths if width)
    outside = sum(number for width, is_outside, number in widths if is_outside and not width)
    several = sum(number for width, _, number in widths if width > 1)
    total = sum(number for _, _, number in widths)
    return Stats(
        files=snapshot.value(f"SELECT count(*) FROM {files}"),
        definitions=snapshot.value(
            f"SELECT count(*) FROM chunks WHERE kind != 'module' AND file_id IN {files}"
        ),
        calls=total,
        resolved=resolved,
        outside=outside,
        unresolved=total - resolved - outside,
        share_with_several_candidates=round(several / (resolved or 1), 4),
        mean_candidates=round(
            sum(width * number for width, _, number in widths) / (resolved or 1), 4
        ),
        by_confidence=totals("r.confidence", candidates),
        by_reason=totals("r.reason", f"{candidates} AND {accepted}"),
        by_kind=totals("s.kind", calls),
        by_cause=totals("s.unresolved", f"{calls} AND s.unresolved IS NOT NULL"),
        by_syntax=totals("s.syntax", sites),
    )
