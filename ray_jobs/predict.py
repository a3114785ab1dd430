"""`python -m ray_jobs.predict` is `dst predict`, spread over a cluster."""

from collections.abc import Generator
from contextlib import closing
from typing import Annotated

from typer import Argument, Option

from dst.cli import run
from dst.dialogue import Dialogue


def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A model folder.")],
    data: Annotated[str, Argument(metavar="DATA", help="Dialogues in any supported layout; labels are not used.")],
    out: Annotated[str, Option(metavar="FILE", help="A .jsonl or .json file, with .gz to compress.")],
    split: Annotated[str | None, Option(metavar="train|dev|test", help="One split only. Default: all.")] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Copies of the model. Default: one for each GPU or core.")
    ] = None,
    gpus_per_worker: Annotated[int | None, Option(min=0, max=1, help="Default: 1 if there is a GPU.")] = None,
) -> None:
    """Write dialogues with the states that a model predicts, holding only a few in memory at a time."""
    from dst import model_folder, storage
    from dst.data import choose_split, iter_dialogues, write_dialogues
    from dst.data.writing import refuse_overwrite
    from dst.training.config import Resources

    refuse_overwrite(data, out)
    refuse_overwrite(model, out)
    with storage.local_copy(model) as folder:
        names = [*model_folder.verify(folder, model).checksums, model_folder.MANIFEST]
        files = {name: (folder / name).read_bytes() for name in names}
    split = choose_split(data, split)

    def labelled() -> Generator[Dialogue, None, None]:
        from ray_jobs.labelling import label
        from ray_jobs.workers import cluster_for

        # Reading is quick beside predicting, so a fault on the last line is found before any work is lost.
        print(f"Labelling {sum(1 for _ in iter_dialogues(data, split, words_only=True)):,} dialogues.", flush=True)
        with cluster_for(Resources(workers=workers, gpus_per_worker=gpus_per_worker), one_per_core=True) as group:
            yield from label(files, storage.absolute(data), split, group)

    storage.is_file(out)  # A wrong bucket is reported now.
    with closing(labelled()) as dialogues:
        write_dialogues(out, dialogues)
    print(f"Wrote {out}")


if __name__ == "__main__":
    run(predict)
