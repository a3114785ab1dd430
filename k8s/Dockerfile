# From the repository's root:
#   docker build -f k8s/Dockerfile -t IMAGE .
#   docker build -f k8s/Dockerfile -t CUDA_IMAGE --build-arg TORCH=cu130 .
FROM python:3.11-slim-trixie

# PyTorch's name for a build. The CUDA builds bring their own libraries, and the node brings the driver.
ARG TORCH=cpu

# KubeRay's readiness probe runs wget. On a GPU, Triton compiles its launchers as it runs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget $([ "$TORCH" = cpu ] || echo g++) \
    && rm -rf /var/lib/apt/lists/*

COPY constraints.txt /opt/dst/
ENV PIP_CONSTRAINT=/opt/dst/constraints.txt PIP_NO_CACHE_DIR=1
RUN pip install --extra-index-url "https://download.pytorch.org/whl/$TORCH" "$(grep ^torch== $PIP_CONSTRAINT)+$TORCH"

# The dependencies have a layer of their own, so that a change to the code rebuilds only the last.
COPY pyproject.toml /opt/dst/
RUN python -c "import tomllib; print(*tomllib.load(open('/opt/dst/pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
        > /opt/dst/requirements.txt \
    && pip install --requirement /opt/dst/requirements.txt

COPY . /opt/dst/
RUN pip install --no-deps /opt/dst

# A number, since Kubernetes cannot tell from a name that the user is not root.
RUN useradd --uid 1000 --create-home dst
USER 1000
WORKDIR /home/dst
ENV RAY_USAGE_STATS_ENABLED=0 NVIDIA_DRIVER_CAPABILITIES=compute,utility
CMD ["dst", "--help"]
