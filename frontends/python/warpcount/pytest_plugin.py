"""`pytest --warpcount` runs the tests on an emulated GPU, and fails each one that causes an error finding."""

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

import warpcount
from warpcount import _device


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warpcount")
    group.addoption("--warpcount", action="store_true", help="Emulate the GPU, and fail a test with an error finding")
    group.addoption("--warpcount-gpu", default="h100", metavar="NAME|FILE.json", help="The GPU model (default: h100)")
    group.addoption("--warpcount-strict", action="store_true", help="Fail on warnings too")
    group.addoption(
        "--warpcount-allow", action="append", default=[], metavar="KIND[@FILE[:LINE]]", help="Waive such findings"
    )
    group.addoption("--warpcount-timeout", type=float, metavar="SECONDS", help="Stop a kernel that runs longer")


def _install(options: Any) -> None:
    if not options.warpcount or _device.is_started():
        return
    try:
        warpcount.install(options.warpcount_gpu, allow=options.warpcount_allow, timeout=options.warpcount_timeout)
    except warpcount.Error as error:
        raise pytest.UsageError(f"--warpcount: {error}") from None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may import a framework."""
    _install(early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "warpcount_allow(*kinds): the test may cause findings of these kinds")
    _install(config.option)
    if config.option.warpcount:
        config.pluginmanager.register(_Judge(config))


class _Judge:
    def __init__(self, config: pytest.Config) -> None:
        self._failing = ("error", "warning") if config.option.warpcount_strict else ("error",)
        self._found: list[warpcount.Finding] = []
        listening = contextlib.ExitStack()
        listening.enter_context(_device.listening(self._found.append))
        config.add_cleanup(listening.close)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """Comes after a test's setup, after its call and after its teardown."""
        report = (yield).get_result()
        with contextlib.suppress(warpcount.Error):  # A fault that the test has left unraised is a finding too.
            _device.take_news()
        allowed = {kind for marker in item.iter_markers("warpcount_allow") for kind in marker.args}
        findings = {(each.kind, each.severity, each.sites): each for each in self._found if each.kind not in allowed}
        self._found.clear()
        text = "\n".join(map(str, findings.values()))
        if report.passed and any(finding.severity in self._failing for finding in findings.values()):
            report.outcome, report.longrepr = "failed", text
        elif text and report.failed:
            report.sections.append(("warpcount", text))  # A race may well be why.
        elif text:
            item.warn(warpcount.FindingWarning(f"\n{text}"))
