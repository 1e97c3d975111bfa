"""What came of a launch. The names are the keys of the JSON that `warpcount run --json` writes."""

from __future__ import annotations

import html
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from warpcount import _native

Point = tuple[int, int, int]


class Counts(Mapping[str, int]):
    """Figures by name, as attributes or as keys: `counts.globalLoads`."""

    def __init__(self, figures: Mapping[str, int]) -> None:
        self._figures = dict(figures)

    def __getattr__(self, name: str) -> int:
        figures: dict[str, int] = vars(self).get("_figures", {})
        if name not in figures:
            raise AttributeError(f"there is no count '{name}'; the counts are {', '.join(figures)}")
        return figures[name]

    def __getitem__(self, name: str) -> int:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._figures]

    def __repr__(self) -> str:
        return f"Counts({', '.join(f'{name}={figure}' for name, figure in self.items() if figure)})"


@dataclass(frozen=True)
class Site:
    """A party to a finding. A line of host code has no block and no thread."""

    file: str
    line: int
    block: Point | None
    thread: Point | None


@dataclass(frozen=True)
class Finding:
    """Something wrong, such as a `global-race`. `str` gives it as a report does."""

    kind: str
    severity: str
    message: str
    count: int
    sites: tuple[Site, ...]
    stops: bool  # The kernel did not run to its end.
    text: str = field(repr=False)

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> Finding:
        def point(site: Mapping[str, Any], key: str) -> Any:
            return None if site.get("host") else tuple(site[key])

        sites = tuple(Site(at["file"], at["line"], point(at, "block"), point(at, "thread")) for at in found["sites"])
        text = found["text"].rstrip()
        return cls(found["kind"], found["severity"], found["message"], found["count"], sites, found["stops"], text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Advice:
    """What slows a line. `saving` is the share of the predicted time that the cure would save."""

    kind: str
    file: str
    line: int
    cause: str
    cure: str
    saving: float | None


@dataclass(frozen=True)
class Line:
    """A line of source, with its share of the counts and of the predicted time."""

    file: str
    line: int
    counts: Counts
    microseconds: float | None


@dataclass(frozen=True)
class Prediction:
    """A model's time for the launch on `gpu`, and the range that the true one is likely to lie in."""

    microseconds: float
    low: float
    high: float
    limitedBy: str
    gpu: str
    calibrated: bool


@dataclass(frozen=True)
class Occupancy:
    """How many of the kernel's blocks an SM holds. The registers are known where ptxas is."""

    registers: int | None
    sharedBytes: int
    blocksPerSm: int
    warpsPerSm: int
    fraction: float
    limitedBy: str


class Launch:
    """One launch of a kernel. It prints as its report, and a notebook shows it as a page."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        weakref.finalize(self, _native.library().warpcountReleaseLaunch, handle).atexit = False

    def _show(self, form: str) -> Any:
        return _native.ask("warpcountShowLaunch", {"launch": self._handle, "form": form})

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Launch cannot be copied or pickled, but its `json` can")

    @cached_property
    def json(self) -> dict[str, Any]:
        """All of it, as `warpcount run --json` writes it."""
        return dict(self._show("json"))

    @property
    def kernel(self) -> str:
        return str(self.json["kernel"])

    @property
    def configuration(self) -> dict[str, str]:
        """The constants, types and options that Triton or Numba compiled it for."""
        return dict(self.json.get("configuration", {}))

    @property
    def grid(self) -> Point:
        x, y, z = self.json["launch"]["grid"]
        return x, y, z

    @property
    def block(self) -> Point:
        x, y, z = self.json["launch"]["block"]
        return x, y, z

    @property
    def counts(self) -> Counts:
        """Those of the PTX, which are exact."""
        return Counts(self.json["counts"])

    @property
    def optimized(self) -> Counts | None:
        """The same for the normal build. Like `memory` and `prediction`, it is None with `predict=False`."""
        return Counts(self.json["optimized"]) if "optimized" in self.json else None

    @property
    def memory(self) -> Counts | None:
        """Traffic through the caches, such as `dramReadBytes`."""
        return Counts(self.json["memory"]) if "memory" in self.json else None

    @property
    def prediction(self) -> Prediction | None:
        found = self.json.get("prediction")
        return Prediction(*(found[name] for name in Prediction.__match_args__)) if found else None

    @property
    def occupancy(self) -> Occupancy | None:
        found = self.json.get("occupancy")
        return Occupancy(*(found[name] for name in Occupancy.__match_args__)) if found else None

    @property
    def lines(self) -> list[Line]:
        return [Line(at["file"], at["line"], Counts(at["counts"]), at.get("microseconds")) for at in self.json["lines"]]

    @property
    def advice(self) -> list[Advice]:
        """The most valuable first."""
        advice = [
            Advice(each["kind"], line["file"], line["line"], each["cause"], each["cure"], each.get("saving"))
            for line in self.json["lines"]
            for each in line.get("advice", ())
        ]
        return sorted(advice, key=lambda each: -(each.saving or 0))

    @cached_property
    def findings(self) -> list[Finding]:
        """Errors first."""
        return [Finding.from_json(found) for found in self._show("findings")]

    @property
    def ok(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def printed(self) -> str:
        """What the kernel's printf wrote."""
        return str(self.json.get("printed", ""))

    def page(self) -> str:
        """The page that `--html` writes."""
        return str(self._show("page"))

    def __repr__(self) -> str:
        return str(self._show("text")).rstrip()

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe sandbox="allow-scripts" title="{html.escape(self.kernel)}" srcdoc="{html.escape(self.page())}" '
            'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>'
        )
