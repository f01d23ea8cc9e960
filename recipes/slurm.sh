#!/bin/bash
# sbatch --nodes=4 --gpus-per-node=4 recipes/slurm.sh SUITE [the options of `bench run`]
#SBATCH --job-name=capsbench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --mem=0
#SBATCH --requeue
# Take whole nodes, because `ray symmetric-run` ends with `ray stop`.
#SBATCH --exclusive
set -euo pipefail

nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
address="${nodes%%$'\n'*}:6379"

# The token goes in the environment, because other users could read an argument.
RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
export RAY_SYMMETRIC_RUN_CLUSTER_WAIT_TIMEOUT=300

cpus=$SLURM_CPUS_ON_NODE  # all that a node has. The nodes must be alike
srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --cpus-per-task="$cpus" \
  --export=ALL \
  ray symmetric-run --address "$address" --min-nodes "$SLURM_JOB_NUM_NODES" \
  --num-cpus="$cpus" --num-gpus="${SLURM_GPUS_ON_NODE:-0}" \
  -- bench run "$@" --address "$address"
