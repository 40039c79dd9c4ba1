"""Where an array of PyTorch, CuPy or any library with DLPack lies on a GPU, and who owns that memory."""

import sys
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from assay import _devices, _engine


@dataclass(frozen=True)
class Span:
    """The memory from an array's first element to its last. The binding reads it."""

    address: int
    bytes: int
    element_bytes: int
    is_integer: bool
    size: int
    device: int
    owner: Any  # keeps the memory alive


def span_of(value: Any) -> Span | None:
    """Returns None for anything but an array that has elements on a GPU."""
    torch = sys.modules.get("torch")
    # Libraries raise many kinds of error for a wrapper with no memory of its own, or an unknown type.
    with suppress(BufferError, RuntimeError, TypeError, ValueError):
        if torch is not None and isinstance(value, torch.Tensor):
            return _span_of_tensor(value, torch)
        if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
            value = _forwards(value)
        if hasattr(type(value), "__dlpack_device__") and (device := _devices.gpu_of(value)) is not None:
            base = getattr(value, "base", None)
            span = Span(*_engine.span(value), device, value if base is None else base)
            return span if span.bytes > 0 else None
    return None


def _forwards(array: Any) -> Any:
    """Returns a view of the same elements with no negative stride, which CuPy cannot put into DLPack."""
    if min(array.strides, default=0) >= 0:
        return array
    return array[tuple(slice(None, None, -1 if step < 0 else 1) for step in array.strides)]


def _span_of_tensor(tensor: Any, torch: Any) -> Span | None:
    # A subclass could take any question as its cue to do work that it has put off.
    with torch._C.DisableTorchFunction():
        if tensor.layout != torch.strided or tensor.is_nested:
            tensor = tensor._values() if tensor.is_sparse else tensor.values()
        if not tensor.is_cuda or tensor.numel() == 0 or tensor.data_ptr() == 0:
            return None
        last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
        width = tensor.element_size()
        is_integer = not (tensor.is_floating_point() or tensor.is_complex())
        storage = tensor.untyped_storage()
        return Span(
            tensor.data_ptr(),
            (last + 1) * width,
            width,
            is_integer,
            tensor.numel(),
            tensor.device.index,
            storage,
        )


def flattened(array: Any) -> Any:
    """Returns a flat view of a tensor with no gaps, such as one with channels last, or else the array."""
    span = span_of(array)
    is_dense_tensor = (
        span is not None and hasattr(array, "as_strided") and span.bytes == span.size * span.element_bytes
    )
    return array.detach().as_strided([array.numel()], [1]) if is_dense_tensor else array


def watch_for_release(span: Span) -> Callable[[], bool]:
    """Returns a function that says whether the memory has gone back to its allocator."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(span.owner, torch.UntypedStorage):
        expired: Callable[[], bool] = torch.multiprocessing.reductions.StorageWeakRef(span.owner).expired
        return expired
    try:
        owner = weakref.ref(span.owner)
    except TypeError:
        return lambda: False
    return lambda: owner() is None


def poison_free_memory(device: int | None) -> None:
    """Fills PyTorch's cached blocks with NaNs, since one may hold the right answer from an earlier call."""
    torch = _devices.torch_on_gpu()
    if torch is None:
        return
    stream = torch.cuda.current_stream(device).cuda_stream
    held = []
    with suppress(RuntimeError):  # only the default allocator lists its blocks
        blocks = [
            (block["size"], segment["segment_type"] == "small")
            for segment in torch.cuda.memory_snapshot()
            if (segment["device"], segment["stream"], segment["segment_pool_id"]) == (device, stream, (0, 0))
            for block in segment["blocks"]
            if block["state"] == "inactive"
        ]
        # A request for over 1 MiB would not be served from the pool of small blocks.
        piece = 1 << 20
        sizes = [size - piece if is_small and size > piece else size for size, is_small in blocks]
        sizes += [piece for size, is_small in blocks if is_small and size > piece]
        # Holding them all at once gets each block once, and keeps them from other threads meanwhile.
        held = [torch.empty(size, dtype=torch.uint8, device=device) for size in sorted(sizes, reverse=True)]
    for block in held:
        block.fill_(0xFF)


def poisoning_cupys_allocations() -> AbstractContextManager[object]:
    """CuPy does not list its cached blocks, so each is filled with NaNs as it is handed out."""
    cupy = sys.modules.get("cupy")
    if cupy is None:
        return nullcontext()

    def fill(_hook: object, mem_ptr: int, mem_size: int, **_others: object) -> None:
        if mem_ptr:
            cupy.cuda.runtime.memsetAsync(mem_ptr, 0xFF, mem_size, cupy.cuda.get_current_stream().ptr)

    hook: AbstractContextManager[object] = type(
        "Poison", (cupy.cuda.MemoryHook,), {"name": "assay", "malloc_postprocess": fill}
    )()
    return hook


def borrow(size: int, device: int | None) -> Span | None:
    """Takes memory from PyTorch's or CuPy's allocator, which may hold all that the card has free."""
    size = max(size, 2 << 20)  # PyTorch serves smaller requests from another pool
    if torch := _devices.torch_on_gpu():
        with suppress(torch.cuda.OutOfMemoryError):
            return span_of(torch.empty(size, dtype=torch.uint8, device=device))
    if cupy := sys.modules.get("cupy"):
        with suppress(MemoryError):
            return span_of(cupy.empty(size, "uint8"))
    return None
