"""Whether anything assumes English: train one model on bookings in five scripts, and score it on unseen names.

usage: python benchmarks/languages.py FOLDER

The dialogues are made from the model-written templates below, so the scores say that the pipeline works in these
languages, and nothing about real conversations.
"""

from random import Random
from typing import NamedTuple

import typer

import dst
from dst import storage
from dst.data import write_dialogues
from dst.dialogue import Dialogue, Turn
from dst.evaluation.scorer import joint_goal_accuracy
from dst.training.config import load_config
from ray_jobs.run import train

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Language(NamedTuple):
    """Wordings for a slot are the system's question, then the user's ways to state it."""

    name: str
    area: str
    time: str
    areas: str
    """North, south and centre. The labels stay English."""
    names: str
    """Nine for training, then three for dev and four for the test."""


LANGUAGES = {
    "German": Language(
        "Welches Restaurant?|Einen Tisch im {}, bitte.|Wir möchten ins {} gehen.|Lieber das {}.",
        "In welcher Gegend?|Es soll im {} sein.|Am liebsten im {}.",
        "Um wie viel Uhr?|Um {} Uhr, bitte.|Wir kommen um {}.",
        "Norden|Süden|Zentrum",
        "Goldener Löwe|Schloßkeller|Grüne Gans|Bärenstube|Alte Mühle|Weißes Rössl|Seeblick|Brauhaus|Drei Könige|"
        "Lindenhof|Roter Ochse|Fischerhütte|Blauer Würfel|Großer Bär|Jägerstüberl|Süße Ecke",
    ),
    "Russian": Language(
        "Какой ресторан?|Столик в ресторане {}, пожалуйста.|Нам нужен {}.|Лучше {}.",
        "В каком районе?|Нужен {} города.|Нам подходит {}.",
        "Во сколько?|В {}, пожалуйста.|Мы придём в {}.",
        "север|юг|центр",
        "Белый Кролик|Пушкин|Старый Двор|Ёлка|Золотой Гусь|Самовар|Тихий Дон|Берёзка|Три Медведя|"
        "Маяк|Красный Мак|Волна|Синий Кит|Теремок|Добрый Повар|Рябина",
    ),
    "Arabic": Language(
        "أي مطعم؟|أريد طاولة في مطعم {} من فضلك.|نريد الذهاب إلى {}.|أفضل {}.",
        "في أي منطقة؟|أريده في {} المدينة.|نفضل {} المدينة.",
        "في أي ساعة؟|الساعة {} من فضلك.|سنصل الساعة {}.",
        "شمال|جنوب|وسط",
        "الياسمين|بيت الكرم|النخيل|ليالي الشام|الزيتونة|قصر السلطان|الفانوس|باب البحر|الواحة|"
        "القمر|دار الضيافة|المرجان|جوهرة الخليج|الريحان|خيمة البدو|السندباد",
    ),
    "Chinese": Language(
        "哪家餐厅？|我想在{}订个位子。|我们要去{}吃饭。|还是{}吧。",
        "在哪个区域？|最好在{}。|我想找{}的。",
        "几点？|请订{}的。|我们{}到。",
        "北边|南边|市中心",
        "金龙阁|老北京|翠竹园|四海酒家|明月楼|小江南|红灯笼|福满堂|聚贤庄|桃花源|望江亭|百味居|青云轩|玉兰饭庄|荷塘小馆|松鹤楼",
    ),
    "Thai": Language(
        "ร้านไหนคะ|ขอจองโต๊ะที่{}ครับ|เราอยากไป{}ครับ|เอา{}ดีกว่า",
        "แถวไหนคะ|ขอแถว{}ครับ|อยากได้ย่าน{}",
        "กี่โมงคะ|ขอเวลา {} ครับ|เราจะไปถึง {}",
        "ทิศเหนือ|ทิศใต้|ใจกลางเมือง",
        "บ้านสวน|ครัวคุณยาย|เรือนแพ|ช้างทอง|ริมน้ำ|ใบตอง|มะลิวัลย์|ตะวันแดง|ปลาทู|ข้าวหอม|ดอกบัว|ชมจันทร์|กล้วยไม้|ภูผา|ลมทะเล|นกยูง",
    ),
}
SPLITS = {"train": (slice(0, 9), 100), "dev": (slice(9, 12), 20), "test": (slice(12, 16), 60)}
"""Each split's names, and its dialogues in each language."""


def booking(language: Language, names: slice, random: Random) -> Dialogue:
    turns: list[Turn] = []
    for _ in range(random.randint(2, 4)):
        name, time = random.choice(language.names.split("|")[names]), f"{random.randint(11, 22)}:{random.choice('03')}0"
        area = random.choice(list(zip(language.areas.split("|"), ("north", "south", "centre"), strict=True)))
        slot, (said, value) = random.choice([("name", (name, name)), ("area", area), ("time", (time, time))])
        question, *wordings = getattr(language, slot).split("|")
        state = (turns[-1].state if turns else {}) | {slot: value}
        turns.append(Turn(question if turns else "", random.choice(wordings).format(said), state))
    return Dialogue(f"{random.getrandbits(64):x}", tuple(turns))


def bookings(name: str, split: str) -> list[Dialogue]:
    (names, count), random = SPLITS[split], Random(name + split)
    return [booking(LANGUAGES[name], names, random) for _ in range(count)]


def main(folder: str, encoder: str = ENCODER, threads: int | None = None) -> None:
    sources = {split: storage.join(folder, f"{split}.jsonl") for split in ("train", "dev")}
    for split, path in sources.items():
        write_dialogues(path, [dialogue for name in LANGUAGES for dialogue in bookings(name, split)])
    settings = {"encoder": encoder, "epochs": 6, "threads": threads}
    train(load_config(None, sources | settings | {"out": storage.join(folder, "run")}))
    model = dst.load(storage.join(folder, "run/model"))
    for name in LANGUAGES:
        test = bookings(name, "test")
        print(f"{name:8} JGA {joint_goal_accuracy(test, model.predict(test)):.1f}")


if __name__ == "__main__":
    typer.run(main)
