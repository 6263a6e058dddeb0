recproof models lab
recproof compare ratings.csv --task next-item --models pop,fomc,ease --seeds 2 --tune 2 --out lab
recproof recommend lab --user u1 --model ease
