"""Print measurements as the rows of a Markdown table, and count the targets that are missed."""

from collections.abc import Iterable

from benchmarks.editor import Timing
from benchmarks.tools import Cost


class Report:
    misses = 0

    def _ratio(self, name: str, result: str, ratio: float, most: float, of: str = "floor") -> None:
        self._row(name, result, f"{ratio:.2f} x {of}", f"at most {most:g}", ratio <= most)

    def _timings(self, measured: Iterable[Timing]) -> None:
        for name, seconds, cpu_seconds, most in measured:
            result = f"{ms(seconds)} ({ms(cpu_seconds)} of CPU)"
            self._row(name, result, "", f"under {ms(most)}", seconds < most)

    def _limit(self, name: str, value: float, most: float, unit: str) -> None:
        self._row(name, f"{value:,.0f} {unit}", "", f"at most {most:,} {unit}", value <= most)

    def _row(
        self, name: str, result: str, ratio: str = "", target: str = "", met: bool | None = None
    ) -> None:
        self.misses += met is False
        verdict = {True: "yes", False: "**no**", None: ""}[met]
        print(f"| {name} | {result} | {ratio} | {target} | {verdict} |", flush=True)


def middle(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def span(ratios: list[float]) -> str:
    return f"from {min(ratios):.2f} x to {max(ratios):.2f} x"


def describe(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s ({cost.cpu_seconds:.1f} s of CPU), {cost.megabytes:,.0f} MB"


def ms(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"
