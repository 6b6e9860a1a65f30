#!/bin/sh
# Measures the two figures of docs/calibration.md. The argument is a folder that
# holds headroom, the stock plugins and planted. ARGS holds further flags of
# bench, and WRAP a command to put before each run, such as "taskset -c 0,1".
set -eu
bin=$(cd "$1" && pwd)
runs=${2:-results/runs/calibration-$(date +%Y%m%d-%H%M%S)}
mkdir -p "$runs"

# bench NAME PLUGINS [FLAG...]
bench() {
	name=$1 plugins=$2
	shift 2
	${WRAP:-} "$bin/headroom" bench --plugins "$plugins" --workload heartbeat --workers 64 \
		--out "$runs/$name" ${ARGS:-} "$@" >"$runs/$name.txt" 2>"$runs/$name.log"
}

# slowdown SPIN TRIALS prints by how many percent that spin lengthens a step:
# the median over the rounds of one interleaved run.
slowdown() {
	bench "spin-$1-$2" "$bin/planted,$bin/planted:spin=$1" --trials "$2"
	awk '/plugin=planted-/ { plain[++n] = $3 } /plugin=planted:/ { slow[++m] = $3 }
		END { for (i = 1; i <= n; i++) print 100 * (slow[i] / plain[i] - 1) }' "$runs/spin-$1-$2/bench.txt" |
		sort -g | awk '{ x[NR] = $1 } END { printf "%.0f\n", x[(NR + 1) / 2] }'
}

# What a spin costs depends on the processor, so adjust it until it is about 30%.
spin=100
for trials in 15 31 33 35 37; do
	slower=$(slowdown $spin $trials)
	echo "spin=$spin makes a step take $slower% longer, over $trials rounds"
	if [ "$slower" -ge 27 ] && [ "$slower" -le 33 ] && [ $trials -gt 15 ]; then break; fi
	if [ $trials = 37 ] || [ "$slower" -le 0 ]; then
		echo "this machine is too unsteady to plant a slowdown of 30%" >&2
		exit 3
	fi
	spin=$((spin * 30 / slower))
done

caught=0
for n in $(seq 10); do
	bench "old-$n" "locking,$bin/planted" --seed "$n"
	bench "new-$n" "locking,$bin/planted:spin=$spin" --seed "$n"
	"$bin/headroom" compare "$runs/old-$n" "$runs/new-$n" >"$runs/compare-$n.txt" 2>&1 && status=0 || status=$?
	if [ $status = 1 ]; then caught=$((caught + 1)); fi
done
echo "the slower plugin failed compare in $caught of 10"

winners=0
for n in $(seq 20); do
	bench "self-$n" sharded,sharded --seed "$n"
	"$bin/headroom" report "$runs/self-$n" --format markdown >"$runs/self-$n.md"
	grep -q 'There is no winner between' "$runs/self-$n.md" || winners=$((winners + 1))
done
echo "a plugin against itself had a winner in $winners of 20"
echo "the runs are in $runs"
