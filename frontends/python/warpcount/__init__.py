"""Shows what a GPU kernel really does, with no GPU.

`install` puts an emulated GPU under Triton, Numba and PyTorch, `record` gives the counts and findings of their
launches, and `Module` runs one kernel of a CUDA or PTX file on NumPy's arrays.

PYTEST_DONT_REWRITE, since `warpcount exec` imports this before pytest starts.
"""

from warpcount._errors import Error, FindingWarning, InputError, KernelFault, MissingError, Refusal
from warpcount._install import install
from warpcount._module import Module
from warpcount._recording import Launches, record
from warpcount._results import Advice, Counts, Finding, Launch, Line, Occupancy, Prediction, Site

__all__ = [
    "Advice",
    "Counts",
    "Error",
    "Finding",
    "FindingWarning",
    "InputError",
    "KernelFault",
    "Launch",
    "Launches",
    "Line",
    "MissingError",
    "Module",
    "Occupancy",
    "Prediction",
    "Refusal",
    "Site",
    "install",
    "record",
]
