"""The decoder. Shapes: B dialogues, T turns, S slots, N tokens, V known values, W width, E encoder width."""

import torch
from torch import Tensor, nn

from dst.trackers.onepass.inputs import DISTANCES, EMPTY, INDIFFERENT, SET, SPECIAL, STYLES, SYSTEM, USER, Route

HEADS = 8
POINTER = 64
NEVER = -1e4


def _heads(vectors: Tensor) -> Tensor:
    """(..., length, W) to (..., HEADS, length, W / HEADS)"""
    return vectors.unflatten(-1, (HEADS, -1)).transpose(-3, -2)


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    query = _heads(query)
    scores = (query * query.shape[-1] ** -0.5) @ _heads(key).transpose(-1, -2)
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return (weights @ _heads(value)).transpose(-3, -2).flatten(-2)


def _heed(width: int, initial: list[float]) -> nn.Linear:
    """From a slot's vector, each head's bonus for tokens that state one of the slot's known values."""
    layer = nn.Linear(width, len(initial))
    nn.init.zeros_(layer.weight)
    layer.bias.data.copy_(torch.tensor(initial))
    return layer


def _bias(recency: Tensor, bonus: Tensor, listed: Tensor) -> Tensor:
    """(B, heads, T, 1, N), (B, T, S, heads) and (B, S, N) to (B, heads, T, S, N)"""
    return recency + bonus.permute(0, 3, 1, 2)[..., None] * listed[:, None, None]


class DistanceBias(nn.Module):
    """A learned score for each head and turn distance. Tokens that are not read get `NEVER`."""

    def __init__(self, initial: Tensor) -> None:
        super().__init__()
        self.scores = nn.Parameter(initial)

    def forward(self, distance: Tensor) -> Tensor:
        """(B, T, N) to (B, heads, T, 1, N)"""
        table = nn.functional.pad(self.scores.T, (0, 0, 0, 1), value=NEVER)
        return nn.functional.embedding(distance, table).permute(0, 3, 1, 2).unsqueeze(3)


class Block(nn.Module):
    """Pre-norm: attention to the tokens, attention among a turn's slots, then a feed-forward layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        recency = -0.25 * torch.arange(DISTANCES).repeat(HEADS, 1)
        recency[: HEADS // 2, 1:] = -6  # Half the heads start out looking at the current turn only.
        self.recency = DistanceBias(recency)
        self.norm = nn.LayerNorm(width)
        self.ask = nn.Linear(width, width)
        self.heed = _heed(width, [4.0, 0.0] * (HEADS // 2))
        self.hear = nn.Linear(width, width)
        self.confer = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.agree = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, slots: Tensor, keys: Tensor, values: Tensor, distance: Tensor, listed: Tensor) -> Tensor:
        """slots: (B, T, S, W); keys, values: (B, N, W); distance: (B, T, N); listed: (B, S, N)"""
        normed = self.norm(slots)
        bias = _bias(self.recency(distance), self.heed(normed), listed).flatten(2, 3)
        slots = slots + self.hear(_attend(self.ask(normed).flatten(1, 2), keys, values, bias)).view_as(slots)
        slots = slots + self.agree(_attend(*self.confer(slots).chunk(3, -1)))
        return slots + self.feed_forward(slots)


class Reader(nn.Module):
    """Turns an encoder's states into all that the decoder reads of a token, so that it can be cached."""

    def __init__(self, encoder_width: int, width: int) -> None:
        super().__init__()
        self.style = nn.Embedding(STYLES, encoder_width)
        nn.init.normal_(self.style.weight, std=0.1)
        self.project = nn.Sequential(nn.LayerNorm(encoder_width), nn.Linear(encoder_width, 2 * width + 2 * POINTER))

    def forward(self, states: Tensor, styles: Tensor) -> Tensor:
        """(N, E), (N) to the memory (N, 2W + 2 POINTER): keys, values, and keys for the two pointers."""
        return self.project(states + self.style(styles))


class Decoder(nn.Module):
    def __init__(self, encoder_width: int, width: int, blocks: int, picklists: list[list[int]], values: int) -> None:
        """`picklists` holds each slot's rows in a table of `values` known values."""
        super().__init__()
        self.width = width
        longest = max(1, *map(len, picklists))
        rows = torch.tensor([picklist + [-1] * (longest - len(picklist)) for picklist in picklists])
        self.picklists: Tensor
        self.descriptions: Tensor
        self.known: Tensor
        self.register_buffer("picklists", rows, persistent=False)
        self.register_buffer("descriptions", torch.zeros(len(picklists), encoder_width))
        self.register_buffer("known", torch.zeros(max(1, values), encoder_width))

        self.slot = nn.Parameter(0.2 * torch.randn(len(picklists), width))
        self.text = nn.Sequential(
            nn.LayerNorm(encoder_width), nn.Linear(encoder_width, width), nn.GELU(), nn.Linear(width, width)
        )
        self.describe = nn.Sequential(nn.LayerNorm(encoder_width), nn.Linear(encoder_width, width))
        self.summary = nn.Linear(width, width)
        self.previous = nn.Linear(width, width)
        self.heard = nn.Linear(2, width, bias=False)
        self.kind = nn.Embedding(3, width)
        nn.init.normal_(self.kind.weight, std=0.3)
        self.blocks = nn.ModuleList(Block(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, len(Route))
        nn.init.constant_(self.gate.bias[Route.KEEP], 4)
        nn.init.constant_(self.gate.bias[Route.FIND], -4)
        self.classify = nn.Linear(width, width)
        self.point = nn.Linear(width, 4 * POINTER)
        self.heed = _heed(width, [3.0, 3.0])
        self.recency = DistanceBias(-0.5 * torch.arange(DISTANCES).repeat(2, 1))

    def forward(
        self,
        memory: Tensor,
        speakers: Tensor,
        listed: Tensor,
        distance: Tensor,
        summary: Tensor,
        previous: Tensor,
        kind: Tensor,
    ) -> tuple[Tensor, ...]:
        """Log-probabilities of the route (B, T, S, 6), known value (.., V), start and end (.., N), and source (.., S).

        memory: (B, N, 2W + 2 POINTER); speakers: (B, N); listed: (B, N, S); distance: (B, T, N); kind: (B, T, S);
        summary: (B, T), the position of each turn's [CLS]; previous: (B, T, S, E), each previous value's word vector.
        """
        keys, values, *pointer_keys = memory.split([self.width, self.width, POINTER, POINTER], -1)
        turn = self.summary(values.gather(1, summary[..., None].expand(-1, -1, self.width)))
        slots = self.slot + self.describe(self.descriptions - self.descriptions.mean(0)) + turn[:, :, None]
        slots = slots + self.previous(self.text(previous)) + self.kind(kind)
        listed = listed.to(slots.dtype)
        # (B, T, S, 2): whether the system, and the user, states one of the slot's known values in this turn
        heard = [((distance == 0) & (speakers == who)[:, None]).to(slots.dtype) @ listed for who in (SYSTEM, USER)]
        slots, listed = slots + self.heard(torch.stack(heard, -1).clamp(max=1)), listed.transpose(1, 2).contiguous()
        for block in self.blocks:
            slots = block(slots, keys, values, distance, listed)
        slots = self.norm(slots)

        known = (self.classify(slots) * self.width**-0.5) @ self.text(self.known).T
        known = known.gather(-1, self.picklists.clamp(min=0).expand(*kind.shape, -1))
        known = known.masked_fill(self.picklists < 0, NEVER)

        *pointers, wanted, offered = (self.point(slots) * POINTER**-0.25).chunk(4, -1)
        bias = self.recency(distance).masked_fill((speakers == SPECIAL)[:, None, None, None], NEVER)
        bias = _bias(bias, self.heed(slots), listed)
        start, end = (
            query @ key[:, None].transpose(-1, -2) * POINTER**-0.25 + bias[:, which]
            for which, (query, key) in enumerate(zip(pointers, pointer_keys, strict=True))
        )

        # A route that would change nothing is closed, so that `keep` alone says so.
        route = torch.arange(len(Route), device=kind.device)
        idle = ((kind == EMPTY)[..., None] & (route == Route.CLEAR.value)) | (
            (kind == INDIFFERENT)[..., None] & (route == Route.DONTCARE.value)
        )
        # Words that look like the slot's value speak for `find` directly, so the gate need not learn them again.
        found = (start.float().logsumexp(-1) + end.float().logsumexp(-1))[..., None] / 2
        gate = (self.gate(slots) + found * (route == Route.FIND.value)).masked_fill(idle, NEVER)

        slot = torch.arange(kind.shape[-1], device=kind.device)
        no_source = (kind != SET)[:, :, None] | (slot[:, None] == slot)
        source = (wanted @ offered.transpose(-1, -2)).masked_fill(no_source, NEVER)
        return tuple(scores.float().log_softmax(-1) for scores in (gate, known, start, end, source))
