"""Replaying a function's GPU kernels, since for one turn launching them takes longer than running them."""

from collections.abc import Callable

import torch
from torch import Tensor


def round_up(size: int) -> int:
    """The next power of two, so that inputs come in few shapes."""
    return 1 << (size - 1).bit_length()


class Replayed:
    """A function of tensors, recorded as a CUDA graph for each set of shapes. On other devices it is just called."""

    def __init__(self, function: Callable[..., tuple[Tensor, ...]]) -> None:
        self.function = function
        self._graphs: dict[tuple, tuple[torch.cuda.CUDAGraph, list[Tensor], tuple[Tensor, ...]]] = {}

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        if not inputs[0].is_cuda:
            return self.function(*inputs)
        shapes = tuple(each.shape for each in inputs)
        if shapes not in self._graphs:
            self._graphs[shapes] = self._record([each.clone() for each in inputs])
        graph, fixed, outputs = self._graphs[shapes]
        for place, each in zip(fixed, inputs, strict=True):
            place.copy_(each)
        graph.replay()
        # The graphs share their memory, so the next replay overwrites these.
        return tuple(each.clone() for each in outputs)

    def _record(self, fixed: list[Tensor]) -> tuple[torch.cuda.CUDAGraph, list[Tensor], tuple[Tensor, ...]]:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self.function(*fixed)  # Libraries set themselves up on a first call, which must not be recorded.
        torch.cuda.current_stream().wait_stream(side)
        pool = next((graph.pool() for graph, _, _ in self._graphs.values()), None)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool, capture_error_mode="thread_local"):
            outputs = self.function(*fixed)
        return graph, fixed, outputs
