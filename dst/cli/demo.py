import os
import shlex
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

DEV_DIALOGUES = 60
SPRINT = {"epochs": 1, "batch_size": 4, "learning_rate": 3e-4, "head_learning_rate": 1e-3}
SPRINT |= {"invented": 0.3, "hide_known": 0.1, "averaged": 0.15}
"""More and larger steps than the defaults take, on easier examples, for a run of minutes."""


def demo(
    out: Annotated[
        str | None, typer.Option(metavar="RUN", help="Where to keep the data and the model; a new folder under runs/.")
    ] = None,
    dialogues: Annotated[int, typer.Option(min=1, help="How many dialogues to generate and train on.")] = 2400,
    encoder: Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="The encoder; MiniLM by default.")] = None,
) -> None:
    """Generate dialogues, train a tracker on them, serve it and talk to it."""
    import httpx

    from dst import storage
    from dst.demo import hold_conversation, write_data
    from dst.training.config import load_config
    from ray_jobs.run import train
    from serve.local import serving
    from serve.settings import api_key

    os.environ.pop("RAY_ADDRESS", None)  # A cluster's machines could not read this one's files.
    folders = (f"runs/demo-{number}" if number > 1 else "runs/demo" for number in count(1))
    run = out or next(folder for folder in folders if not Path(folder).exists())
    model = storage.join(run, "model")

    _heading(f"1. Generating {dialogues:,} dialogues about hotels, restaurants and trains into {run}")
    sources = write_data(run, dialogues, min(dialogues, DEV_DIALOGUES))

    _heading("2. Fine-tuning an encoder on them with Ray Train and DeepSpeed")
    manifest = train(load_config(None, sources | SPRINT | {"out": run, "name": "demo", "encoder": encoder}))
    print(f"Joint goal accuracy on generated data: {manifest.scores['dev_jga']:.1f}%. Real conversations are harder.")

    _heading("3. Serving the model with Ray Serve, and talking to it in words that the generator lacks")
    headers = {"Authorization": f"Bearer {key}"} if (key := api_key()) else {}
    with serving(model) as url, httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as client:
        print(f"POST {url}/v1/track")
        for line in hold_conversation(lambda body: client.post("/v1/track", json=body).raise_for_status().json()):
            print(line)

    _heading("4. Where to go from here")
    schema = shlex.quote(storage.join(run, "schema.yaml"))
    print(
        f"Talk to this model in a browser:\n  dst serve {shlex.quote(model)}\n"
        f"Start on your own domain, with no data:\n  cp {schema} my.yaml    # and edit it\n"
        "  dst generate my.yaml --out train.jsonl\n"
        "  dst generate my.yaml --out dev.jsonl --dialogues 200 --seed 1\n"
        "  dst train --train train.jsonl --dev dev.jsonl --schema my.yaml --epochs 2 --out runs/mine\n"
        "Train on labelled dialogues:\n  dst check DATA\n  dst train --train DATA --dev DEV --out runs/real"
    )


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)
