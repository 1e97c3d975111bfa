"""`pytest --warpcount` runs the tests on an emulated GPU, and fails each one that causes an error finding."""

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
        config.pluginmanager.register(_Judge(config.option.warpcount_strict))


class _Judge:
    def __init__(self, is_strict: bool) -> None:
        self._is_strict = is_strict

    def _judge(self, item: pytest.Item) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        found: list[warpcount.Finding] = []
        allowed = {kind for marker in item.iter_markers("warpcount_allow") for kind in marker.args}

        def text_of(*severities: str) -> str:
            findings = [each for each in found if each.kind not in allowed and each.severity in severities]
            return "\n".join({(each.kind, each.sites): str(each) for each in findings}.values())

        try:
            with _device.listening(found.append):
                outcome = yield
        except BaseException:
            # A race may well be why an assertion failed.
            item.add_report_section("call", "warpcount", text_of("error", "warning"))
            raise
        if failures := text_of("error", "warning" if self._is_strict else "error"):
            pytest.fail(failures, pytrace=False)
        if remarks := text_of("warning"):
            item.warn(warpcount.FindingWarning(f"\n{remarks}"))
        return outcome

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, Any]:
        return (yield from self._judge(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        return (yield from self._judge(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, Any]:
        return (yield from self._judge(item))
