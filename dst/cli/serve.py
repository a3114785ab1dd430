from typing import Annotated, Any

import typer


def serve(
    model: Annotated[str, typer.Argument(help="A model folder, local or s3://.", metavar="MODEL")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Beyond loopback, DST_API_KEY or --no-auth is needed.")] = "127.0.0.1",
    no_auth: Annotated[bool, typer.Option("--no-auth", help="Listen beyond loopback with no API key.")] = False,
    device: Annotated[str | None, typer.Option(help="auto (the default), cpu or cuda.")] = None,
    min_replicas: Annotated[int | None, typer.Option(help="The fewest replicas: 1 by default.")] = None,
    max_replicas: Annotated[int | None, typer.Option(help="Add replicas under load, up to this many.")] = None,
    threads: Annotated[int | None, typer.Option(help="Cores for each replica: its share, up to 4, by default.")] = None,
    metrics_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="A loopback port for the metrics of all replicas.")
    ] = None,
    config: Annotated[str | None, typer.Option(help="A YAML file of further settings, such as limits.")] = None,
) -> None:
    """Serve a model over HTTP, with a page to try it. SIGUSR1 loads MODEL again, with no failed request."""
    import signal
    from queue import SimpleQueue

    from dst.errors import DstError
    from serve.settings import read_options

    flags = {"device": device, "min_replicas": min_replicas, "max_replicas": max_replicas, "threads": threads}
    options: dict[str, Any] = read_options(config) if config else {}
    options |= {name: value for name, value in (flags | {"no_auth": no_auth or None}).items() if value is not None}
    from serve.local import serving, swap

    signals: SimpleQueue[int] = SimpleQueue()
    signal.signal(signal.SIGUSR1, lambda number, _: signals.put(number))
    typer.echo(f"Starting {model} ...", err=True)
    with serving(model, host, port, metrics_port=metrics_port, **options) as url:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: signals.put(number))
        typer.echo(f"Serving at {url} (open it to try the model, or POST to {url}/v1/track). Ctrl-C stops it.")
        while signals.get() == signal.SIGUSR1:
            try:
                swap(model, **options)
                typer.echo(f"Loaded {model} again.")
            except DstError as error:
                typer.echo(f"The model was not swapped: {error}", err=True)
