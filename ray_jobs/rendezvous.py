"""How workers find each other. PyTorch's own way listens on every interface, so a private Ray uses a file."""

import os
import uuid
from typing import Any

import ray
import torch.distributed as dist
from ray.train.torch import TorchConfig
from ray.train.torch.config import _set_torch_distributed_env_vars, _TorchBackend

from ray_jobs.cluster import MARK


class _Backend(_TorchBackend):
    def on_start(self, worker_group: Any, backend_config: TorchConfig) -> None:  # type: ignore[override]
        if MARK not in os.environ or len(ray.nodes()) > 1:
            return super().on_start(worker_group, backend_config)
        worker_group.execute(_join, backend_config.backend, f"file://{os.environ[MARK]}/{uuid.uuid4().hex}")


def _join(backend: str, file: str) -> None:
    _set_torch_distributed_env_vars()
    dist.init_process_group(backend, file, rank=int(os.environ["RANK"]), world_size=int(os.environ["WORLD_SIZE"]))


class Rendezvous(TorchConfig):
    @property
    def backend_cls(self) -> type[_Backend]:
        return _Backend
