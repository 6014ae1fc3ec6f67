# Targets: cuda (the default), cpu and gpu-check. See docs/deployment.md.
ARG PYTHON=3.12

FROM nvidia/cuda:12.8.1-devel-ubuntu22.04 AS cuda-toolkit

FROM python:${PYTHON}-bookworm AS build
ARG PIP_INDEX_URL
ENV PATH=/opt/granair/bin:$PATH PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/granair
WORKDIR /src

FROM build AS cpu-build
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt ./
RUN pip install --constraint constraints.txt --no-deps --index-url "$TORCH_CPU_INDEX" torch
COPY . .
RUN pip install --constraint constraints.txt .

FROM build AS cuda-build
ARG CUDA_ARCHS
ARG MAX_JOBS
COPY --from=cuda-toolkit /usr/local/cuda-12.8 /usr/local/cuda
COPY constraints-gpu.txt ./
COPY deploy/build-mamba-ssm.sh deploy/nvcc-for-cards.sh deploy/
RUN deploy/build-mamba-ssm.sh /opt/granair /wheels
COPY . .
RUN pip install --constraint constraints-gpu.txt --find-links /wheels --only-binary mamba-ssm ".[gpu]" \
    && python -c "from mamba_ssm.ops.selective_scan_interface import selective_scan_fn"

FROM cuda-build AS test-tools
RUN pip install --constraint constraints-gpu.txt --target /test-tools pytest

FROM python:${PYTHON}-slim-bookworm AS runtime
# Debian's mirrors keep only the newest version of a package, so it cannot be pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends tini && rm -rf /var/lib/apt/lists/* \
    && useradd --no-log-init --uid 10001 --user-group --home-dir /var/lib/granair granair \
    && install --directory --owner granair --group granair --mode 0700 /var/lib/granair
ENV PATH=/opt/granair/bin:$PATH GRANAIR_HOST=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/granair
VOLUME /var/lib/granair
EXPOSE 8000
# Not urllib, which would follow the proxy variables that Docker passes in.
HEALTHCHECK --interval=30s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
# tini passes SIGTERM on, and reaps the children that a killed worker leaves.
ENTRYPOINT ["tini", "--", "granair"]
CMD ["serve"]

FROM runtime AS cpu
COPY --from=cpu-build /opt/granair /opt/granair

# torch's wheels carry the CUDA libraries, and NVIDIA's container toolkit brings the driver.
FROM runtime AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=cuda-build /opt/granair /opt/granair

# The shipped image, with the tests beside it. There is no `app` folder here, so they check the installed package.
FROM cuda AS gpu-check
WORKDIR /check
COPY --from=test-tools /test-tools ./
COPY pyproject.toml ./
COPY benchmarks benchmarks
COPY tests tests
ENV REQUIRE_GPU=1 NUMBA_CACHE_DIR=/tmp/kernels
HEALTHCHECK NONE
ENTRYPOINT ["tini", "--", "sh", "-c"]
CMD ["python -m pytest -p no:cacheprovider tests/gpu && python -m benchmarks.gpu"]

FROM cuda
