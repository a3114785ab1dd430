"""`python -m ray_jobs.train` is `dst train`, for `ray job submit`."""

from dst.cli import run
from dst.cli.train import train

if __name__ == "__main__":
    run(train)
