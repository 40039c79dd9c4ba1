import importlib
from typing import Any

import pytest

import assay


def library_on_gpu(name: str) -> Any:
    if not assay.devices():
        pytest.skip("there is no GPU")
    return pytest.importorskip(name)


@pytest.fixture
def torch() -> Any:
    return library_on_gpu("torch")


@pytest.fixture
def cupy() -> Any:
    return library_on_gpu("cupy")


@pytest.fixture
def kernels(torch: Any) -> Any:
    library_on_gpu("triton")
    return importlib.import_module("kernels_in_triton")
