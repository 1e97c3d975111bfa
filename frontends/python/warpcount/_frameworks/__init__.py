"""What each framework needs in order to run on the stand-ins. `_install.py` says when each file is used."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

Replacement = TypeVar("Replacement", bound=Callable[..., Any])


def around(owner: Any, name: str) -> Callable[[Replacement], Replacement]:
    """Puts a function in the place of a framework's own, which it gets as its first argument."""

    def replace(replacement: Replacement) -> Replacement:
        original = getattr(owner, name)

        @functools.wraps(original)
        def replaced(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        setattr(owner, name, replaced)
        return replacement

    return replace
