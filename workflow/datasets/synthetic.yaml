synthetic-amazon:
  credit: Generated, in the format of Amazon's 2014 reviews. No real person wrote or rated any of it.
  format: amazon
  files: {reviews: {name: reviews.json.gz}}
  generator: {name: reviews, users: 400, items: 200, rows: 3000, seed: 1}

synthetic-yelp:
  credit: Generated, in the format of the Yelp Open Dataset. No real person wrote or rated any of it.
  format: yelp
  files: {reviews: {name: yelp_academic_dataset_review.json}}
  generator: {name: reviews, users: 300, items: 100, rows: 2000, seed: 2}

synthetic-hotels:
  credit: Generated as a review site's pages, and read by the crawler's parser. None of it is real.
  format: crawl
  files: {reviews: {name: crawl.jsonl.gz}}
  contexts: [companion, month, city]
  generator: {name: stays, users: 250, items: 60, rows: 4000, seed: 3}

synthetic-trips:
  credit: Generated, in CARSKit's format. No real person rated any of it.
  format: carskit
  files: {ratings: {name: ratings.csv}}
  columns: [rating]
  contexts: [trip-type, item-city]
  generator: {name: stays, users: 100, items: 60, rows: 2500, seed: 4}

synthetic-films:
  credit: Generated, in the format of MovieLens 1M. No real person rated any of it.
  format: movielens
  files: {ratings: {name: ratings.dat}, items: {name: movies.dat}}
  columns: [rating, time]
  attributes: [genres, year]
  generator: {name: films, users: 250, items: 120, rows: 10000, seed: 5}

synthetic-anime:
  credit: Generated, in the format of Kaggle's anime ratings. No real person rated any of it.
  format: anime
  files: {ratings: {name: rating.csv}, items: {name: anime.csv}}
  columns: [rating]
  keep_unrated: true
  attributes: [genres, type, episodes]
  generator: {name: films, users: 150, items: 100, rows: 6000, seed: 6}

synthetic-sequences:
  credit: Generated, as one line of items a user. No real person chose any of it.
  format: sequences
  files: {sequences: {name: sequences.txt}, items: {name: attributes.json}}
  columns: [order]
  attributes: [attributes]
  generator: {name: journeys, users: 600, items: 300, rows: 4200, seed: 7}

synthetic-events:
  credit: Generated, as `user item time` lines. No real person chose any of it.
  format: events
  files: {events: {name: events.txt}}
  columns: [time]
  generator: {name: journeys, users: 400, items: 200, rows: 2800, seed: 8}

synthetic-bing:
  credit: Generated, in the DKN authors' format, with no title linked. None of it is real news.
  format: bing
  files:
    train: {name: raw_train.txt}
    test: {name: raw_test.txt}
    triples: {name: kg.txt}
    names: {name: names.txt}
  columns: [label]
  knowledge: [titles, triples]
  generator: {name: news, users: 80, items: 2000, rows: 4000, seed: 9}

synthetic-mind:
  credit: Generated, in MIND's format. None of it is real news.
  format: mind
  files: {train: {name: train.zip}, test: {name: dev.zip}}
  columns: [label, time]
  knowledge: [titles, vectors]
  generator: {name: news, users: 80, items: 1000, rows: 3000, seed: 10}

synthetic-libraries:
  credit: Generated, in the format of CiteULike-a's fixed split. No real person saved any of it.
  format: citeulike
  files: {train: {name: train.dat}, test: {name: test.dat}}
  columns: []
  generator: {name: libraries, users: 400, items: 500, rows: 7200, seed: 11}
