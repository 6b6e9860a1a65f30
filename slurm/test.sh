#!/bin/bash
# This script starts a one-node Slurm on loopback, runs two-part sweeps through it, and
# requires the merged cells to be those of an unsplit run. Then it requeues a task.
set -euo pipefail

if [ "$(id -u)" != 0 ] || ! hash slurmctld slurmd sbatch munged; then
  echo "this needs root, and Debian's slurmctld, slurmd, slurm-client and munge" >&2
  exit 2
fi
# Slurm listens on the address of the host's name, so give it a name of its own.
if [ "$(hostname)" != localhost ]; then
  exec unshare --uts bash -c 'hostname localhost && exec "$0"' "$0"
fi

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
daemons=()
stop() {
  status=$?
  [ $status = 0 ] || tail -n 20 "$work"/*.log "$work"/*.out >&2 || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
  exit $status
}
trap stop EXIT
cd "$work"

port=$((20000 + $$ % 10000))
export SLURM_CONF=$work/slurm.conf HEADROOM=$root/bin/headroom
cat >"$SLURM_CONF" <<CONF
ClusterName=headroom
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket,cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES
CONF
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)

munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>munge.log &
daemons+=($!)
timeout 30 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D 2>slurmd.log &
daemons+=($!)
timeout 60 sh -c 'until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 0.5; done'

# await_jobs requires that every job ends well. "sbatch --wait" would sleep for up to half a minute after they had.
await_jobs() {
  timeout 300 sh -c 'while squeue -h -o %A | grep -q .; do sleep 0.2; done'
  [ "$(squeue -h --states=all -o %T | sort -u)" = COMPLETED ]
}
sweep() {
  sbatch --array=1-2 "$root/slurm/sweep.sbatch" "$@"
  await_jobs
  "$HEADROOM" merge "$1"/part-* --out "$1/merged" >"$1.out"
}
cells() {
  awk '{ print /^Benchmark/ ? $1 : $0 }' "$1/bench.txt"
  grep -E '"(number|load)":' "$1/run.json"
}
bench=(bench --workload heartbeat,node-churn --users 100 --nodes 100 --workers 1,4,16 --trials 1 --duration 50ms)
sweep bench "${bench[@]}"
"$HEADROOM" "${bench[@]}" --out whole >whole.out 2>&1
diff <(cells whole) <(cells bench/merged)
sweep check check --plugins locking --cases "$root/capacity/testdata/user-limits.jsonl"
grep -E 'cases +held +in 2 parts' check.out

# A task that is requeued keeps the trials that it had, and blames no plugin.
long=(bench --plugins locking --workload hot-user --workers 1 --trials 30 --duration 100ms)
job=$(sbatch --parsable --array=1 "$root/slurm/sweep.sbatch" requeued "${long[@]}")
timeout 120 sh -c 'until grep -qs ^Benchmark requeued/part-1/bench.txt; do sleep 0.1; done'
first=$(grep -m1 ^Benchmark requeued/part-1/bench.txt)
scontrol requeue "${job}_1" # The task starts again once its credential has expired.
await_jobs
"$HEADROOM" merge requeued/part-1 --out requeued/merged >requeued.out
grep -q '"resumed"' requeued/part-1/run.json
grep -qxF "$first" requeued/merged/bench.txt
[ "$(grep -c plugin=locking requeued/merged/bench.txt)" = 30 ]
echo "ok: a requeued task went on, and the merged sweep has the $(grep -c '"load":' whole/run.json) cells of the unsplit one"
