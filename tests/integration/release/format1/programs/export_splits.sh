recproof compare ratings.csv --task rating --models bias --seeds 2 --out lab
recproof export lab --study rating --out splits
