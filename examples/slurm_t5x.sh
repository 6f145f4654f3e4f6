#!/bin/bash
# Trains with T5X on the GPUs of a Slurm cluster. docs/launching.md explains it.
#
#   sbatch examples/slurm_t5x.sh /shared/runs/xl --gin_file=gin/models/mt5_xl.gin ...
#
# JAX gives each task the GPU at its local rank, so there must be as many tasks on a node as GPUs,
# and each must see them all: do not add --gpus-per-task.
#SBATCH --job-name=tatagen
#SBATCH --nodes=2
#SBATCH --gpus-per-node=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

model_dir=${1:?Give the model folder, on a disk that all nodes share, and then the flags for T5X.}
shift
python=${PYTHON:-python}
# mT5's weights come from the Hugging Face cache or hub, since clusters often cannot reach gs://t5-data.
export TATAGEN_MT5_FROM=${TATAGEN_MT5_FROM:-hub}
# Some versions of srun do not take this from the job, and would give each task one CPU.
cpus=--cpus-per-task=${SLURM_CPUS_PER_TASK:-1}

srun "$cpus" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --label \
  "$python" -m tatagen doctor --require=t5x --require=gpu

configs=$("$python" -m tatagen doctor --config-path)
as_gin=$("$python" -c 'import sys; print(repr(sys.argv[1]))' "$model_dir")
first_node=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
# Two jobs that share a node must not share a port.
port=$((20000 + SLURM_JOB_ID % 10000))

# SLURM_PROCID is known only inside a task, hence the inner shell.
srun "$cpus" --kill-on-bad-exit=1 --label bash -c 'exec "$@" --process_index="$SLURM_PROCID"' task \
  "$python" -m t5x.train \
  --multiprocess_gpu \
  --coordinator_address="$first_node:$port" \
  --process_count="$SLURM_NTASKS" \
  --gin_search_paths=".,$configs" \
  --gin_file=t5x_configs/finetune.gin \
  --gin_file=t5x_configs/hardware/gpu.gin \
  --gin.MODEL_DIR="$as_gin" \
  "$@"
