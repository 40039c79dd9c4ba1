"""Times GPU kernels, and measures the error of math functions on every input."""

from assay import _notebook, testing
from assay._accuracy import accuracy
from assay._accuracy_result import Accuracies, Accuracy, Example
from assay._autotune import autotune
from assay._bench import bench
from assay._collecting import collected as _collected
from assay._devices import devices
from assay._do_bench import do_bench
from assay._engine import version as __version__
from assay._errors import Error, NoDeviceError, TimingWarning, TuningWarning
from assay._files import Comparison, Fleet, Report, compare, merge, report
from assay._results import Cause, Result, Timing, save, table
from assay._variants import Results, Variant, Variants, axes
from assay._verify import Verification, verify

__all__ = [
    "Accuracies",
    "Accuracy",
    "Cause",
    "Comparison",
    "Error",
    "Example",
    "Fleet",
    "NoDeviceError",
    "Report",
    "Result",
    "Results",
    "Timing",
    "TimingWarning",
    "TuningWarning",
    "Variant",
    "Variants",
    "Verification",
    "__version__",
    "accuracy",
    "autotune",
    "axes",
    "bench",
    "compare",
    "devices",
    "do_bench",
    "merge",
    "report",
    "save",
    "table",
    "testing",
    "verify",
]

# What these return is what `assay ab` compares. The package's own calls, such as an autotuner's, stay out.
accuracy = _collected(accuracy)
bench = _collected(bench)
verify = _collected(verify)
for _function in (accuracy, bench, verify):
    _function.__module__ = __name__  # where a pickle finds it

_notebook.register()

# Pickles name a class by its module, and the private ones may be renamed.
for _public in (
    Accuracies,
    Accuracy,
    Cause,
    Comparison,
    Example,
    Fleet,
    Report,
    Result,
    Timing,
    Results,
    Variant,
    Variants,
    Verification,
):
    _public.__module__ = __name__
