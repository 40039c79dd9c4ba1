# From the repository's root:
#   docker build -f deploy/Dockerfile -t assay .
#   docker run --rm --gpus all --shm-size 1g assay check --fabric
ARG CUDA=13.0.1

FROM nvidia/cuda:${CUDA}-devel-ubuntu24.04 AS build
COPY . /src
WORKDIR /src
RUN scripts/install-deps.sh build \
 && cmake -B /build -G Ninja -DASSAY_ALL_ARCHITECTURES=ON \
 && cmake --build /build \
 && cmake --install /build --prefix /opt/assay

# This image has NCCL, and the libraries that `assay bench` compares with.
FROM nvidia/cuda:${CUDA}-runtime-ubuntu24.04
RUN apt-get update && apt-get install -y --no-install-recommends libmpfr6 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/assay /opt/assay
ENV PATH=/opt/assay/bin:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER nobody
ENTRYPOINT ["assay"]
CMD ["check"]
