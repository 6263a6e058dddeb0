"""The candidate sets for ranking. Training imports this module, so it holds nothing else."""

# Negatives sampled by popularity, negatives sampled uniformly, and all items.
PROTOCOLS = ("paper", "uniform", "full")
# Further sampled sets: the uniform negatives that are in the tail with this fraction of the items.
TAIL_SETS = {"tail": 0.8, "tail-50": 0.5}
