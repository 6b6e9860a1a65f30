#!/bin/sh
#SBATCH --job-name=headroom
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --open-mode=append
#
# This script runs one part of a sweep in each task of a job array:
#
#   sbatch --wait --array=1-8 slurm/sweep.sbatch sweep bench --users 1000,100000 --workers 1,8,64
#   headroom merge sweep/part-* --out sweep/merged
#
# The first argument is a folder that every node can reach, and the rest is a
# bench, profile, verdict or check command. A task that is requeued or submitted
# again goes on from where it stopped. To submit only part 3 of 8, give PARTS=8
# and --array=3. Set HEADROOM if headroom is not on PATH.
set -eu

part=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
folder=${1:?give a folder, then a bench or check command}
shift
exec "${HEADROOM:-headroom}" "$@" --shard "$part/${PARTS:-$SLURM_ARRAY_TASK_MAX}" --resume --out "$folder/part-$part"
