recproof compare ratings.csv --task rating --models bias --seeds 2 --out lab --predictions 'Mine=mine-{seed}.csv'
