import shutil

from dst import model_folder


def log(*said):
    """Messages that alternate between the user and the assistant, the user first."""
    return [{"role": ("user", "assistant")[index % 2], "content": words} for index, words in enumerate(said)]


def messages_of(turns):
    return log(*[words for turn in turns for words in (turn.system, turn.user)][1:])


def renamed_copy(folder, parent, name):
    """A model with the same answers and another id."""
    copy = shutil.copytree(folder, parent / name)
    model_folder.write_manifest(copy, model_folder.verify(copy, name).model_copy(update={"name": name}))
    return copy


HOTEL = log("a room for 2 people", "which area ?", "a hotel in the north")
