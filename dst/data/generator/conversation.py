"""One conversation in the making: its state, and the utterances that change it."""

from collections.abc import Sequence
from itertools import chain
from random import Random

from dst.data.generator.topics import Domain, Topic
from dst.data.generator.wording import Wording
from dst.dialogue import DONTCARE, State, Turn, fold
from dst.values import read_time


class Conversation:
    """The methods that return a user's words also make their change to the state, so words and labels agree."""

    def __init__(self, domains: Sequence[Domain], wording: Wording, random: Random) -> None:
        self.domains, self.wording, self.random = domains, wording, random
        self.domain = domains[0]
        """The task under discussion."""
        self.state: State = {}
        self.turns: list[Turn] = []
        self.owed = ""
        """The system's reply to the last user turn, with which its next turn begins."""
        self._casual = self.chance(0.15)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def exchange(self, system: str, *user: str, owed: str = "") -> None:
        said = self.wording.polish(" ".join(user))
        if self._casual:
            said = said.lower().replace(". ", ", ").removesuffix(".")
        self.turns.append(Turn(self.wording.polish(f"{self.owed} {system}"), said, dict(sorted(self.state.items()))))
        self.owed = owed

    def line(self, rule: str, **blanks: str) -> str:
        """Words about the task as a whole."""
        return self.domain.say(rule, self.random, **blanks)

    def say(self, rule: str, topic: Topic, value: str = "", **blanks: str) -> str:
        """Words about one slot."""
        return topic.say(rule, value, self.random, **blanks)

    def value(self, topic: Topic) -> str:
        """The slot's value, or nothing when it is unset or left open."""
        value = self.state.get(topic.name, "")
        return "" if value == DONTCARE else value

    def unset(self, most: int, besides: Topic | None = None) -> list[Topic]:
        """Some of the task's slots that have not come up."""
        topics = [topic for topic in self.domain.topics if topic.name not in self.state and topic is not besides]
        return self.random.sample(topics, min(most, len(topics)))

    def settled(self, most: int) -> list[Topic]:
        """Some of the task's slots that have a value."""
        topics = [topic for topic in self.domain.topics if self.value(topic)]
        return self.random.sample(topics, min(most, len(topics)))

    def fresh(self, topic: Topic, *taken: str) -> str:
        """A value that the slot does not have now and that suits the rest of its task; empty if there is none."""
        draws = chain((topic.draw(self.random) for _ in range(8)), topic.values)
        return next(
            (each for each in draws if each not in (self.value(topic), *taken) and self._suits(topic, each)), ""
        )

    def _suits(self, topic: Topic, value: str) -> bool:
        """A journey should not end where it starts, or before it does."""
        task = {other: value if other is topic else self.value(other) for other in topic.domain.topics}
        if topic.kind == "shared":
            return sum(fold(each) == fold(value) for each in task.values()) == 1
        times = {other.role_name: read_time(each) for other, each in task.items() if other.kind == "time" and each}
        return topic.kind != "time" or (times.get("leave") or 0) < (times.get("arrive") or 24 * 60)

    def set(self, rule: str, topic: Topic, value: str = "", **blanks: str) -> str:
        """The user gives the slot `value`, or a fresh one, in the words of `rule`."""
        value = self.state[topic.name] = value or self.fresh(topic) or topic.draw(self.random)
        return self.say(rule, topic, "" if value == DONTCARE else value, **blanks)

    def clear(self, rule: str, topic: Topic) -> str:
        value = self.value(topic)
        del self.state[topic.name]
        return self.say(rule, topic, value)

    def refer(self, topic: Topic) -> str:
        """A phrase that gives the slot an earlier slot's value without saying it; empty if there is none to give."""
        declared = [other for domain in self.domains for other in domain.topics if other.name in topic.slot.refers_to]
        sources = [other for other in dict.fromkeys((*topic.sources, *declared)) if self.value(other)]
        if not sources:
            return ""
        source = self.random.choice(sources)
        value = topic.spellings.get(fold(self.value(source)), "" if topic.slot.closed else self.value(source))
        if not value or not self._suits(topic, value):
            return ""
        self.state[topic.name] = value
        rule = "refer_in_full" if source not in topic.sources else "refer"
        if rule == "refer" and len(sources) == 1 and self.chance(0.4):
            rule = "refer_briefly"
        return self.say(rule, topic, other=source.domain.say("it", self.random), other_noun=self.say("noun", source))

    def phrase(self, topic: Topic, rule: str = "after") -> str:
        """A phrase that sets the slot and can follow a noun: "for three nights", "on the same day"."""
        return (self.chance(0.4) and self.refer(topic)) or self.set(rule, topic)

    def join(self, phrases: Sequence[str]) -> str:
        return "".join(f" {self.line('between')} {each}" if at else each for at, each in enumerate(phrases))

    def describe(self, topics: Sequence[Topic]) -> str:
        """The system's words for the slots' values, or for any where the user has given none. They set nothing."""
        return self.join([self.say("fact", topic, self.value(topic) or topic.draw(self.random)) for topic in topics])

    def request(self, topics: Sequence[Topic]) -> str:
        """The user names the task, and states `topics` on the way: "I need a cheap hotel with parking."."""
        parts = {"before": "", "head": ""}
        after, roles = [], {topic.role_name: topic for topic in topics}
        if "origin" in roles and "destination" in roles and self.chance(0.5):
            topics = [topic for topic in topics if topic.role_name not in ("origin", "destination")]
            after.append(self.set("route", roles["origin"], destination=self.set("bare", roles["destination"])))
        for topic in topics:
            value = self.fresh(topic)
            # "A hotel" names the task. It does not choose the type `hotel` over the type `guest house`.
            free = [place for place, words in parts.items() if not words and topic.can_say(place, value)]
            if value and free and fold(value) != fold(self.domain.name) and self.chance(0.6):
                parts[free[0]] = self.set(free[0], topic, value)
            else:
                after.append(self.phrase(topic, "terse" if self.chance(0.15) else "after"))
        rule = "request_described" if any(parts.values()) else "request"
        return self.line(rule, before=parts["before"], head=parts["head"] or self.line("thing"), after=self.join(after))

    def tell(self, topics: Sequence[Topic]) -> str:
        """The user states `topics` of the task under discussion, in one sentence or one for each."""
        if topics and self.chance(0.45):
            rule = "add_booking" if all(topic.role.booking for topic in topics) else "add"
            return self.line(rule, after=self.join([self.phrase(topic) for topic in topics]))
        return " ".join(self._statement(topic) for topic in topics)

    def _statement(self, topic: Topic) -> str:
        roll, value = self.random.random(), self.fresh(topic)
        if roll < 0.1 and not topic.role.required:
            return self.set("dontcare", topic, DONTCARE)
        if value and topic.kind != "flag" and (other := self.fresh(topic, value)):
            if roll < 0.15 and topic.kind in ("text", "shared"):
                return self.say("negate", topic, other)
            if roll > 0.88:
                return self.set("contrast", topic, value, old=self.say("named", topic, other))
        return self.set("sentence", topic, value)

    def aside(self) -> str:
        """The user mentions a value without wanting it."""
        topic = self.random.choice(self.domain.topics)
        return self.say("aside", topic, topic.draw(self.random))
