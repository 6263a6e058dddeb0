#!/usr/bin/env bash
# Runs a demo study through a one-node Slurm on loopback, and compares its scores with a local run's.
# Needs root, Debian's slurm-wlm and munge, and the environment of `make setup`.
set -euo pipefail
study=${1:-pmn}
work_directory=$(mktemp -d)
node=$(hostname --short)
chmod 755 "$work_directory"
mkdir "$work_directory/state" "$work_directory/spool" "$work_directory/bin"

export SLURM_CONF=$work_directory/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=trial
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work_directory/munge.socket
SlurmUser=root
StateSaveLocation=$work_directory/state
SlurmdSpoolDir=$work_directory/spool
SlurmctldPidFile=$work_directory/slurmctld.pid
SlurmdPidFile=$work_directory/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=86400
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
EOF

# Inside a job, Snakemake unsets SLURM_CONF.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$work_directory/bin/srun"
chmod +x "$work_directory/bin/srun"
PATH=$work_directory/bin:$PATH

trap 'kill $(jobs -p)' EXIT
mungekey --create --keyfile "$work_directory/munge.key"
munged --foreground --force --key-file "$work_directory/munge.key" --socket "$work_directory/munge.socket" \
  --pid-file "$work_directory/munge.pid" --seed-file "$work_directory/munge.seed" &>"$work_directory/munge.log" &
sleep 1
slurmctld -D &>"$work_directory/slurmctld.log" &
slurmd -D &>"$work_directory/slurmd.log" &
echo "Slurm's logs and both workspaces are in $work_directory"
timeout 60 srun true

for workspace in local cluster; do recproof init "$work_directory/$workspace"; done
arguments=("$study" --config "suites={demo: {seeds: 1}}")
(cd "$work_directory/local" && snakemake --cores all "${arguments[@]}")
# This Slurm keeps no accounts, so only squeue knows a job's state.
(cd "$work_directory/cluster" && snakemake --profile profiles/slurm --slurm-no-account \
  --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3 \
  --seconds-between-status-checks 3 "${arguments[@]}")
cmp "$work_directory"/{local,cluster}/results/demo/scores.csv
echo "$(($(squeue --noheader --states COMPLETED | wc -l) - 1)) jobs ran on Slurm, with the same scores"
