# snakemake --profile profiles/slurm
# Each rule asks for its own memory, time and GPU. Short jobs stay on the machine that submits.
executor: slurm
jobs: 100
local-cores: 2
# A shared file system can be slow to show a finished job's folder.
latency-wait: 60
# default-resources: {slurm_account: mine, slurm_partition: short}
# set-resources: {train: {slurm_partition: gpu, runtime: 600}}
