# A path's key says whether it is current, so a changed rule is no reason to run again.
rerun-triggers: [mtime]
# A killed run leaves nothing half done, and its lock goes with its process.
rerun-incomplete: true
nolock: true
# One model that fails does not stop the others.
keep-going: true
# A job's body only hands it to a worker process, which needs no second Snakemake.
force-use-threads: true
scheduler: greedy
# Each job names itself in one line.
quiet: [rules, host]
