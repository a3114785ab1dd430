"""The domain under discussion at each turn, derived from the gold states."""

from dst.dialogue import Dialogue, State, domain_of, fold


def changed_slots(before: State, after: State) -> list[str]:
    """The slots that were set, altered or cleared, by name."""
    return [slot for slot in sorted({*before, *after}) if fold(before.get(slot, "")) != fold(after.get(slot, ""))]


def turn_domains(dialogue: Dialogue) -> list[str | None]:
    """TRADE's rule: the first domain whose state changed, else the previous turn's. None until a state changes."""
    domains: list[str | None] = []
    before: State = {}
    domain = None
    for turn in dialogue.turns:
        after = before if turn.state is None else turn.state
        if changed := changed_slots(before, after):
            domain = domain_of(changed[0])
        domains.append(domain)
        before = after
    return domains
