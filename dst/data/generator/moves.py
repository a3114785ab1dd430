"""The course of a dialogue: tasks made of moves, each an exchange or a few."""

from collections.abc import Callable

from dst.data.generator.conversation import Conversation
from dst.data.generator.topics import Domain, Topic
from dst.dialogue import DONTCARE


def converse(talk: Conversation) -> None:
    """Hold a whole dialogue of one to three tasks."""
    tasks = talk.random.sample(talk.domains, min(len(talk.domains), talk.random.choice((1, 2, 2, 3, 3))))
    # A task that can point back to others, as a taxi does to a hotel, tends to come after them.
    tasks.sort(key=lambda task: talk.chance(0.7) and any(t.role.refers_to and t.sources for t in task.topics))
    if talk.chance(0.06):
        talk.exchange("", talk.line("hello"), owed=talk.line("greet"))
    for done, task in enumerate(tasks):
        talk.domain = task
        begin(talk, first=not done)
        for _ in range(talk.random.randint(1, 4)):
            any_move(talk)
            if done and talk.chance(0.08):
                revisit(talk, talk.random.choice(tasks[:done]))
        if talk.chance(0.5) and (topics := talk.settled(3)):
            talk.owed += " " + talk.line("booked", facts=talk.describe(topics))
        if talk.chance(0.08):
            small_talk(talk, talk.random.randint(8, 30) if talk.chance(0.15) else talk.random.randint(1, 3))
    if talk.chance(0.4):
        talk.exchange(talk.line("anything_else"), talk.line("goodbye"))


def carry_on(talk: Conversation) -> None:
    """Take a dialogue one move further, from wherever it stands."""
    begun = [task for task in talk.domains if any(topic.name in talk.state for topic in task.topics)]
    earlier, later = [t for t in begun if t is not talk.domain], [t for t in talk.domains if t not in begun]
    if talk.domain not in begun or (later and talk.chance(0.12)):
        talk.domain = talk.random.choice(later)
        begin(talk, first=not talk.turns)
    elif earlier and talk.chance(0.08):
        revisit(talk, talk.random.choice(earlier))
    elif talk.chance(0.1):
        small_talk(talk, talk.random.randint(1, 8))
    else:
        any_move(talk)


def any_move(talk: Conversation) -> None:
    talk.random.choices(list(MOVES), list(MOVES.values()))[0](talk)


def begin(talk: Conversation, first: bool) -> None:
    topics = talk.unset(talk.random.choice((0, 1, 1, 2, 2, 3, 3, 4)))
    ends = [topic for topic in talk.domain.topics if topic.role_name in ("origin", "destination")]
    if ends and talk.chance(0.4):  # A journey's two ends are often said together.
        topics = list(dict.fromkeys(ends + topics[:2]))
    cut = talk.random.randint(0, len(topics)) if talk.chance(0.35) else len(topics)
    if first:
        system = talk.line("greet") if not talk.turns and talk.chance(0.15) else ""
    else:
        system = talk.line("anything_else")
    lead = talk.aside() if talk.chance(0.08) else talk.line("first_lead" if first else "next_lead")
    talk.exchange(system, lead, talk.request(topics[:cut]), talk.tell(topics[cut:]))


def more(talk: Conversation, besides: Topic | None = None, probability: float = 0.25) -> str:
    """At times, further wishes on the end of a reply."""
    return talk.tell(talk.unset(talk.random.choice((1, 1, 2)), besides)) if talk.chance(probability) else ""


def prompt(talk: Conversation) -> str:
    """System words that leave the next step to the user, often full of values that the user has not asked for."""
    if talk.chance(0.3):
        topics = talk.random.sample(talk.domain.topics, min(len(talk.domain.topics), talk.random.randint(1, 2)))
        if topics := [topic for topic in topics if topic.role_name != "name"]:
            return talk.line("found", facts=talk.describe(topics))
    return talk.line("go_on")


def question(talk: Conversation, topic: Topic) -> str:
    return f"{talk.line('before_question')} {talk.say('ask', topic)}"


def ask(talk: Conversation) -> None:
    """The system asks for a slot. The user answers, leaves it open, rules a value out, or speaks of something else."""
    if not (topics := talk.unset(1)):
        return correct(talk)
    [topic], roll = topics, talk.random.random()
    if roll < 0.17 and not topic.role.required:
        reply = talk.set("dontcare_answer", topic, DONTCARE)
    elif 0.17 <= roll < 0.27 and topic.kind in ("text", "shared"):
        reply = talk.say("negate_answer", topic, topic.draw(talk.random))
    elif 0.27 <= roll < 0.34:
        reply = (talk.chance(0.6) and more(talk, topic, probability=1)) or talk.line("unsure")
    elif roll > 0.75 and (phrase := talk.refer(topic)):
        reply = talk.line("refer_answer", after=phrase)
    else:
        reply = talk.set("answer", topic)
    talk.exchange(question(talk, topic), reply, more(talk, topic))


def volunteer(talk: Conversation) -> None:
    if not (topics := talk.unset(talk.random.choice((1, 1, 2, 3)))):
        return correct(talk)
    talk.exchange(prompt(talk), talk.line("add_lead"), talk.tell(topics))


def change(talk: Conversation, topic: Topic) -> str:
    """The user replaces a slot's value, leaves it open, withdraws it or rules it out."""
    roll, old, new = talk.random.random(), talk.value(topic), talk.fresh(topic)
    if roll < 0.28 or not new:
        return talk.clear("withdraw", topic)
    if roll < 0.38 and topic.kind in ("text", "shared"):
        return talk.clear("reject", topic)
    if 0.38 <= roll < 0.46 and not topic.role.required:
        return f"{talk.line('rethink')} {talk.set('dontcare', topic, DONTCARE)}"
    return talk.set("correct", topic, new, old=talk.say("named", topic, old))


def correct(talk: Conversation) -> None:
    """The user changes their mind, whatever the system has just said."""
    if not (topics := talk.settled(2)):
        return inquire(talk)
    roll, asked = talk.random.random(), talk.unset(1)
    if roll < 0.25:
        system = talk.line("not_found", facts=talk.describe(topics))
    elif roll < 0.45:
        system = talk.line("recap", facts=talk.describe(topics))
    elif roll < 0.65 and asked:
        system = question(talk, asked[0])
    else:
        system = prompt(talk)
    topic = talk.random.choice(topics)
    talk.exchange(system, change(talk, topic), more(talk, topic, probability=0.15))


def read_back(talk: Conversation) -> None:
    """The system repeats one value, rightly or not. The user agrees, or answers with little more than a value."""
    topics = [topic for topic in talk.settled(2) if topic.kind != "flag"]
    if not topics or not (other := talk.fresh(topics[0])):
        return ask(talk)
    topic, roll = topics[0], talk.random.random()
    heard, meant = (other, talk.value(topic)) if roll < 0.15 else (talk.value(topic), other)
    system = talk.line("recap", facts=talk.say("fact", topic, heard))
    if roll > 0.7:
        return talk.exchange(system, talk.line("agree"), more(talk))
    talk.exchange(system, talk.set("correct_briefly", topic, meant, old=talk.say("short", topic, heard)))


def offer(talk: Conversation) -> None:
    """The system proposes a value, or two. Only one that the user takes is set."""
    topics = [topic for topic in talk.domain.topics if topic.kind != "flag"]
    names = [topic for topic in topics if topic.role_name == "name" and not talk.value(topic)]
    topic = talk.random.choice(names if names and talk.chance(0.6) else topics) if topics else None
    if not topic or not (value := talk.fresh(topic)):
        return ask(talk)
    other, roll = talk.fresh(topic, value), talk.random.random()
    if other and not talk.value(topic) and talk.chance(0.15):
        system = talk.say("offer_two", topic, value, second=talk.say("named", topic, other))
        rule, taken = talk.random.choice(
            [("pick_first", value), ("pick_second", other), ("pick", value), ("pick", other)]
        )
        return talk.exchange(system, talk.set(rule, topic, taken), more(talk, topic))
    facts = [each for each in talk.domain.topics if each is not topic and not each.role.booking]
    about = talk.describe(talk.random.sample(facts, min(len(facts), talk.random.randint(1, 2))))
    rule = "offer_instead" if talk.value(topic) else "offer_described" if about and topic in names else "offer"
    old = talk.say("named", topic, talk.value(topic)) if talk.value(topic) else ""
    system = talk.say(rule, topic, value, facts=about, old=old)
    if roll < 0.5:
        reply = talk.set("accept", topic, value)
    elif roll < 0.62 and other:
        reply = f"{talk.say('refuse', topic, value)} {talk.set('counter', topic, other)}"
    elif talk.value(topic):
        reply = talk.say("insist", topic, talk.value(topic))
    else:
        reply = talk.say("refuse", topic, value)
    talk.exchange(system, reply, more(talk, topic, probability=0.3))


def inquire(talk: Conversation) -> None:
    """The user asks about something, or wanders off the point. Nothing changes."""
    if talk.chance(0.5):
        return talk.exchange(prompt(talk), talk.aside(), more(talk), owed=talk.line("chat_reply"))
    talk.exchange(prompt(talk), talk.line("inquire"), owed=talk.line("inform"))


def revisit(talk: Conversation, earlier: Domain) -> None:
    """The user goes back to an earlier task, by name, to change or cancel it."""
    system, current = prompt(talk), talk.domain
    talk.domain = earlier
    if talk.chance(0.15):
        talk.state = {name: value for name, value in talk.state.items() if all(t.name != name for t in earlier.topics)}
        reply = talk.line("cancel")
    else:
        topics = talk.settled(1)
        reply = f"{talk.line('go_back')} {change(talk, topics[0]) if topics else talk.tell(talk.unset(1))}"
    talk.domain = current
    talk.exchange(system, reply, owed=talk.line("resume"))


def small_talk(talk: Conversation, turns: int) -> None:
    for turn in range(turns):
        system = "" if turn else talk.line("anything_else")
        talk.exchange(system, talk.aside() if talk.chance(0.3) else talk.line("chat"), owed=talk.line("chat_reply"))


MOVES: dict[Callable[[Conversation], None], int] = {
    ask: 8,
    volunteer: 3,
    correct: 6,
    read_back: 2,
    offer: 6,
    inquire: 2,
}
"""Each move, and how often it is made."""
