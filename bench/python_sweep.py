"""Sweeps all 2^32 inputs of PyTorch's gelu, and gives the time and the device memory that it takes."""

import time

import torch

import assay


def used_gib() -> float:
    free, total = torch.cuda.mem_get_info()
    return float(total - free) / 2**30


def sweep(label: str) -> assay.Accuracy:
    used: list[float] = []
    start = time.perf_counter()
    result: assay.Accuracy = assay.accuracy(
        torch.nn.functional.gelu, "gelu", dtype=torch.float32, progress=lambda _: used.append(used_gib())
    )
    print(
        f"{label}: {time.perf_counter() - start:.2f} s, with at most {max(used):.2f} GiB of the card in use"
    )
    return result


if __name__ == "__main__":
    torch.ones(1, device="cuda").item()
    print(f"{torch.cuda.get_device_name()}: {used_gib():.2f} GiB in use once PyTorch has started")
    sweep("first")
    print(sweep("second"))
