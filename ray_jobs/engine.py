"""A tracker in a DeepSpeed engine, whose state goes in and out whole, however ZeRO has split it."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import deepspeed
import torch
import torch.distributed as dist
from deepspeed import utils as zero
from torch import Tensor, nn

from dst.trackers.base import Tracker
from dst.training.config import RunConfig
from dst.training.job import Weights

MOMENTS = ("exp_avg", "exp_avg_sq")
BUCKET = 50_000_000
"""The most numbers in one message between workers. DeepSpeed's default reserves gigabytes."""

# On CPUs DeepSpeed would compile a shared-memory all-reduce, and fail where there is no compiler. Gloo does the work.
deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False


class NotFinite(ArithmeticError):
    """Raised on every rank at once."""


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """Every rank must be able to use bf16, or none does."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    [able] = total([native], device)
    return (
        torch.bfloat16
        if precision == "bf16" or (precision == "auto" and able == dist.get_world_size())
        else torch.float32
    )


def cast(tracker: Tracker, dtype: torch.dtype) -> Tracker:
    """As `tracker.to(dtype)`, but for the encoder's buffers: rotary frequencies need all their digits."""
    own_buffers = [buffer for name, buffer in tracker.named_buffers() if not name.startswith("encoder.")]
    for tensor in (*tracker.parameters(), *own_buffers):
        if tensor.is_floating_point():
            tensor.data = tensor.data.to(dtype)
    return tracker


def total(values: Sequence[float | Tensor], device: torch.device) -> list[float]:
    """Each value's sum over the ranks."""
    sums = torch.stack([torch.as_tensor(value, dtype=torch.float64, device=device) for value in values])
    dist.all_reduce(sums)
    return sums.tolist()


def deepspeed_config(config: RunConfig, dtype: torch.dtype, parameters: int) -> dict[str, Any]:
    stage, bucket = config.zero_stage, min(BUCKET, parameters)
    offloaded = ["offload_optimizer", *(["offload_param"] if stage == 3 else [])] if config.offload else []
    return {
        "train_micro_batch_size_per_gpu": 1,  # Unused: `Engine.step` weighs each pass by its examples.
        "gradient_accumulation_steps": config.gradient_accumulation,
        "gradient_clipping": 1.0,
        "bf16": {"enabled": dtype == torch.bfloat16},
        "zero_optimization": {"stage": stage, "reduce_bucket_size": bucket, "allgather_bucket_size": 2 * bucket}
        | {part: {"device": "cpu"} for part in offloaded},
        "zero_force_ds_cpu_optimizer": False,  # DeepSpeed's own needs a compiler.
    }


class Engine:
    def __init__(self, tracker: Tracker, config: RunConfig, dtype: torch.dtype) -> None:
        self.config = config
        self.parameters = {name: each for name, each in tracker.named_parameters() if each.requires_grad}
        self.rates = config.settings.learning_rates(tracker.encoder_config.hidden_size)
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in self.parameters.items():
            peak = self.rates[0 if name.startswith("encoder.") else 1]
            groups.setdefault((peak, config.settings.weight_decay * (parameter.dim() > 1)), []).append(parameter)
        self.adam = torch.optim.AdamW(
            [{"params": [*each], "peak": peak, "weight_decay": decay} for (peak, decay), each in groups.items()],
            lr=0.0,
            fused=True,
        )
        if config.activation_checkpointing and hasattr(tracker, "encoder"):
            tracker.encoder.checkpoint_activations()  # type: ignore[operator, union-attr]
        settings = deepspeed_config(config, dtype, sum(each.numel() for each in self.parameters.values()))
        self.engine = deepspeed.initialize(model=cast(tracker, dtype), optimizer=self.adam, config=settings)[0]
        self.engine.train()
        self._masters: dict[nn.Parameter, Tensor] = {}
        if config.zero_stage == 0:  # DeepSpeed's functions for reaching the float32 state know only stages 1 to 3.
            for group, parameters in zip(self.adam.param_groups, groups.values(), strict=True):
                self._masters |= dict(zip(parameters, group["params"], strict=True))

    def step(self, batch: Sequence[tuple[Any, Random]], rate: float, seed: str) -> float:
        """Train on this rank's share of a whole batch, at `rate` times the peak. Gives the whole batch's mean loss."""
        for group in self.adam.param_groups:
            group["lr"] = rate * group["peak"]
        passes, world = self.config.gradient_accumulation, dist.get_world_size()
        summed: Tensor | float = 0.0
        for number in range(passes):
            first = number * world + dist.get_rank()
            share = batch[first :: passes * world]
            torch.manual_seed(Random(f"{seed}/{first}").getrandbits(63))
            # With nothing to do, a rank must still run every module and send gradients, or the others wait for ever.
            examples, randoms = zip(*(share or [(batch[0][0], Random(0))]), strict=True)
            loss = self.engine(list(examples), list(randoms)) * bool(share)
            self.engine.backward(loss * (passes * world / len(batch)))  # DeepSpeed averages over passes and ranks.
            self.engine.step()
            summed += loss.detach()
        [mean] = total([summed / len(batch)], self.engine.device)
        if not math.isfinite(mean) or not self.engine.was_step_applied():
            raise NotFinite
        return mean

    def restore(self, tensors: dict[str, Weights], steps: int, example: Any) -> None:
        """Set the float32 weights that the tracker was built with, and the optimiser's state after `steps` steps."""
        # AdamW makes its state at its first step. Stages 1 and 2 index it then, after stepping the first group alone.
        for master in (each for group in self.adam.param_groups for each in group["params"]):
            moments = {part: torch.zeros_like(master) for part in MOMENTS}
            self.adam.state[master] = moments | {"step": torch.zeros((), device=master.device)}
        self.step([(example, Random(0))], 0.0, "")
        for part in ("weights", *MOMENTS):
            for name, parameter in self.parameters.items():
                value = tensors[part][name] if part in tensors else torch.zeros_like(tensors["weights"][name])
                self._set(parameter, part, value)
        for state in self.adam.state.values():
            state["step"].fill_(steps)

    def gather(self, *parts: str, keep: bool = True) -> dict[str, Weights]:
        """Whole float32 copies of the `weights` or of `MOMENTS`, on the CPU. Every rank must take part."""
        gathered: dict[str, Weights] = {part: {} for part in parts}
        for part in parts:
            for name, parameter in self.parameters.items():
                value = self._get(parameter, part).detach()
                if not value.sum().isfinite():
                    raise NotFinite
                if keep:
                    gathered[part][name] = value.to("cpu", copy=True)
        return gathered

    def close(self) -> None:
        self.engine.destroy()

    def _get(self, parameter: nn.Parameter, part: str) -> Tensor:
        if self._masters:
            master = self._masters[parameter]
            return master if part == "weights" else self.adam.state[master][part]
        if part == "weights":
            return zero.safe_get_full_fp32_param(parameter)
        return zero.safe_get_full_optimizer_state(parameter, part)

    def _set(self, parameter: nn.Parameter, part: str, value: Tensor) -> None:
        key = None if part == "weights" else part
        if self._masters:
            self._get(parameter, part).data.copy_(value)
        elif self.config.zero_stage < 3:
            zero.safe_set_full_optimizer_state(parameter, value, key)
        else:  # The function for whole values fails on a size that the ranks do not divide.
            world = dist.get_world_size()
            shards = nn.functional.pad(value.flatten(), (0, -value.numel() % world)).view(world, -1)
            zero.safe_set_local_optimizer_state(parameter, shards[dist.get_rank()], key)
