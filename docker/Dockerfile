# JupyterLab with the deepuq kernel. Build it from the project's root: docker build -f docker/Dockerfile -t deepuq .
# The official XLA plugin for arm64 may need a newer glibc than Debian 12 has.
FROM debian:trixie-slim AS base

# Cells are compiled, so the image keeps Go and a C compiler.
COPY --from=golang:1.27 /usr/local/go /usr/local/go
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates gcc libc6-dev libstdc++6 make \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 --shell /bin/bash deepuq

USER deepuq
WORKDIR /home/deepuq
ENV PATH=/home/deepuq/.local/bin:/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin
ENV DEEPUQ_STORE=/home/deepuq/store

# The directories exist beforehand so that volumes mounted on them belong to the user.
COPY --chown=deepuq . /home/deepuq/checkout
RUN make -C checkout install \
 && rm -rf checkout \
 && mkdir -p store .local/lib \
 && deepuq lab --setup-only notebooks \
 && micromamba clean --all --yes

# Docker forwards a port only to the container's outer address. Publish it on the host's loopback: -p 127.0.0.1:8888:8888.
EXPOSE 8888
CMD ["deepuq", "lab", "--no-browser", "--ip=0.0.0.0", "--port=8888", "notebooks"]

# The NVIDIA runtime brings the driver. On its first start with a GPU, the set-up downloads XLA's CUDA plugin and libraries.
FROM base AS cuda
ENV NVIDIA_VISIBLE_DEVICES=all
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility

# The last stage is the default.
FROM base AS cpu
