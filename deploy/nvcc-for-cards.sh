#!/usr/bin/env bash
# nvcc for the cards in CUDA_ARCHS alone: mamba-ssm's setup.py names ten kinds and ignores TORCH_CUDA_ARCH_LIST.
set -euo pipefail

arguments=()
while (($#)); do
    case $1 in
        -gencode | --threads) shift 2 ;;
        *) arguments+=("$1") && shift ;;
    esac
done
for arch in $CUDA_ARCHS; do
    arguments+=(-gencode "arch=compute_$arch,code=sm_$arch")
done
exec "$CUDA_HOME/bin/nvcc" "${arguments[@]}"
