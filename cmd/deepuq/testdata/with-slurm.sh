#!/bin/sh
# Runs a command with a private one-node Slurm cluster, as root: with-slurm.sh COMMAND [ARGUMENT...]
# It needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
#
# Everything runs in new namespaces. The daemons see only their own loopback, their ports conflict
# with nothing, and they end with the command.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ -z "${DEEPUQ_TEST_SLURM:-}" ]; then
  DEEPUQ_TEST_SLURM=$(mktemp -d)
  export DEEPUQ_TEST_SLURM
  trap 'rm -rf "$DEEPUQ_TEST_SLURM"' EXIT
  unshare --net --uts --pid --fork --kill-child --mount-proc sh "$0" "$@"
  exit
fi

directory=$DEEPUQ_TEST_SLURM
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's name lookups fail if 127.0.0.1 is the only address.
mkdir "$directory/state" "$directory/spool"

export SLURM_CONF="$directory/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$directory/munge.socket
StateSaveLocation=$directory/state
SlurmdSpoolDir=$directory/spool
SlurmctldPidFile=$directory/slurmctld.pid
SlurmdPidFile=$directory/slurmd.pid
TaskProlog=$directory/prolog
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MaxArraySize=3
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=normal Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
CONF

# Records the process ID of the task that started last.
cat >"$directory/prolog" <<PROLOG
#!/bin/sh
echo \$SLURM_TASK_PID >"$directory/task.pid"
PROLOG
chmod +x "$directory/prolog"

wait_until() {
  for _ in $(seq 200); do
    if "$@"; then return; fi
    sleep 0.1
  done
  tail -n 20 "$directory"/*.log >&2
  echo "Slurm did not start" >&2
  exit 1
}
is_node_idle() { [ "$(sinfo --noheader --partition=normal --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$directory/munge.key"
munged --foreground --force --key-file="$directory/munge.key" --socket="$directory/munge.socket" \
  --pid-file="$directory/munge.pid" --seed-file="$directory/munge.seed" >"$directory/munged.log" 2>&1 &
wait_until test -S "$directory/munge.socket"
slurmctld -D >"$directory/slurmctld.log" 2>&1 &
wait_until test -s "$directory/slurmctld.pid"
slurmd -D >"$directory/slurmd.log" 2>&1 &
wait_until is_node_idle

"$@" || {
  tail -n 30 "$directory"/slurm*.log >&2
  exit 1
}
