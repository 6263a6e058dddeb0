yelp-reviews:
  credit: The Yelp Open Dataset, by Yelp.
  manual: Accept Yelp's terms at https://www.yelp.com/dataset, and unpack the review file.
  format: yelp
  files: {reviews: {name: yelp_academic_dataset_review.json}}
  rows: 7000000

beer:
  credit: RateBeer reviews. McAuley, Leskovec and Jurafsky, ICDM 2012.
  manual: Get the RateBeer file from https://cseweb.ucsd.edu/~jmcauley/datasets.html#multi_aspect.
  format: beer
  files: {reviews: {name: ratebeer.json.gz}}
  rows: 3000000

tripadvisor-hong-kong: &city
  credit: Your own crawl or file. The paper's crawl of September 2018 was never released.
  format: ccann
  files: {reviews: {name: reviews.txt}}
  columns: [rating, text]
  contexts: [companion, month, city]
  crawl: sites/tripadvisor-hong-kong.yaml
  manual: Describe a site in sites/tripadvisor-hong-kong.yaml, or bring a file in CCANN's format.
  rows: 2200000

tripadvisor-new-york:
  <<: *city
  crawl: sites/tripadvisor-new-york.yaml
  manual: Describe a site in sites/tripadvisor-new-york.yaml, or bring a file in CCANN's format.
  rows: 4600000

tripadvisor-london:
  <<: *city
  crawl: sites/tripadvisor-london.yaml
  manual: Describe a site in sites/tripadvisor-london.yaml, or bring a file in CCANN's format.
  rows: 6400000

kaggle-anime:
  credit: The Anime Recommendations Database, by CooperUnion on Kaggle.
  manual: Download https://www.kaggle.com/datasets/CooperUnion/anime-recommendations-database, and unpack it.
  format: anime
  files: {ratings: {name: rating.csv}, items: {name: anime.csv}}
  columns: [rating]
  keep_unrated: true
  attributes: [genres, type, episodes]
  rows: 7800000

yelp-visits:
  credit: The Yelp Open Dataset, by Yelp.
  manual: Accept Yelp's terms at https://www.yelp.com/dataset, and unpack the review and business files.
  format: yelp
  files:
    reviews: {name: yelp_academic_dataset_review.json}
    items: {name: yelp_academic_dataset_business.json}
  columns: [time]
  attributes: [categories, city]
  least_rating: 4
  core: 2
  user_core: 5
  rows: 7000000

mind-small: &mind
  credit: MIND, by Microsoft. Wu et al., ACL 2020. Its development set is the test set here.
  manual: Accept the terms at https://huggingface.co/datasets/yjw1029/MIND, and download the archives.
  format: mind
  files: {train: {name: MINDsmall_train.zip}, test: {name: MINDsmall_dev.zip}}
  columns: [label, time]
  knowledge: [titles, vectors]
  rows: 1500000 # Its rows are six times as many, and that much smaller than a review.

mind-large:
  <<: *mind
  files: {train: {name: MINDlarge_train.zip}, test: {name: MINDlarge_dev.zip}}
  rows: 17000000
