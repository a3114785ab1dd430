"""Exporting the same modules that were trained to two ONNX graphs."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.export import Dim

from dst.encoders.encoder import Encoder
from dst.trackers.onepass.choice import Scores
from dst.trackers.onepass.follower import Step
from dst.trackers.onepass.network import Decoder, Reader
from dst.trackers.onepass.onnx_runtime import GRAPHS


class _Read(nn.Module):
    def __init__(self, encoder: Encoder, reader: Reader) -> None:
        super().__init__()
        self.encoder, self.reader = encoder, reader

    def forward(self, tokens: Tensor) -> Tensor:
        """tokens: (3, N), the ids, types and styles of one chunk."""
        return self.reader(self.encoder.states(tokens[:1], tokens[1:2])[0], tokens[2])


class _Decode(nn.Module):
    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, *step: Tensor) -> tuple[Tensor, ...]:
        """A `Step`, given the axes B and T."""
        inputs = [each[None] for each in step[:3]] + [each[None, None] for each in step[3:]]
        return tuple(scores[0, 0] for scores in self.decoder(*inputs))


def export(encoder: Encoder, reader: Reader, decoder: Decoder, folder: Path) -> None:
    """Write the float32 graphs."""
    read, tokens = _Read(encoder, reader).eval(), torch.ones(3, 11, dtype=torch.long)
    slots = len(decoder.slot)
    _export(read, (tokens,), ["tokens"], ["states"], [{1: Dim.DYNAMIC}], folder / GRAPHS[0])
    with torch.no_grad():
        by_token = read(tokens), tokens[0].clone(), torch.zeros(11, slots, dtype=torch.bool), tokens[1].clone()
    by_turn = torch.tensor(0), torch.zeros_like(decoder.descriptions), torch.zeros(slots, dtype=torch.long)
    shapes = (*[{0: Dim.DYNAMIC}] * len(by_token), *[None] * len(by_turn))
    outputs = [f"{name}_scores" for name in Scores._fields]
    _export(_Decode(decoder).eval(), by_token + by_turn, list(Step._fields), outputs, [shapes], folder / GRAPHS[1])


def _export(module: nn.Module, sample: tuple, inputs: list[str], outputs: list[str], shapes: list, file: Path) -> None:
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            module, sample, input_names=inputs, output_names=outputs, dynamic_shapes=shapes, verbose=False
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with this machine's paths in them.
    program.save(file)


def quantize(folder: Path, into: Path) -> None:
    """Write the graphs again with int8 weights in their matrix products."""
    logging.disable(logging.WARNING)
    try:
        for graph in GRAPHS:
            model = onnx.load(folder / graph)
            del model.graph.value_info[:]
            # Seven bits, because eight overflow on x86 processors without VNNI, where the model may be served.
            quantize_dynamic(model, into / graph, ["MatMul"], True, reduce_range=True, weight_type=QuantType.QInt8)
    finally:
        logging.disable(logging.NOTSET)
