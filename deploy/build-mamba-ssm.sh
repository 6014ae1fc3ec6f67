#!/usr/bin/env bash
# build-mamba-ssm.sh VENV FOLDER: installs torch into VENV and compiles mamba-ssm against it, to a wheel in FOLDER.
# PyPI has only its source. Left alone, that fetches a wheel from GitHub, and fails where GitHub cannot be reached.
set -euo pipefail

venv=$(realpath "$1") folder=$2 deploy=$(dirname "$(realpath "$0")")
export CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}
export CUDA_ARCHS=${CUDA_ARCHS:-70 75 80 90 100 120}
export MAX_JOBS=${MAX_JOBS:-4}

if [[ $("$CUDA_HOME/bin/nvcc" --version 2>&1) != *"release 12."[89]* ]]; then
    echo "mamba-ssm needs the CUDA 12.8 toolkit, as torch has it; $CUDA_HOME is not that. Set CUDA_HOME." >&2
    exit 1
fi

pins=(--constraint "$deploy/../constraints-gpu.txt")
"$venv/bin/pip" install "${pins[@]}" torch numpy ninja packaging setuptools wheel
PATH=$venv/bin:$PATH MAMBA_FORCE_BUILD=TRUE PYTORCH_NVCC=$deploy/nvcc-for-cards.sh \
    pip wheel "${pins[@]}" --no-build-isolation --no-deps --no-cache-dir --wheel-dir "$folder" mamba-ssm
