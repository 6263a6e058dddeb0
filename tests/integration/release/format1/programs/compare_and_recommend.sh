recproof inspect ratings.csv --items films.csv
recproof compare ratings.csv --items films.csv --task click --models itemmean,pmn --seeds 2 --out shop
recproof recommend shop --user u1 -k 5
recproof recommend shop --history i7=5,i9=1
recproof recommend shop --all --out lists.parquet
recproof explain shop --user u1 --item i7
