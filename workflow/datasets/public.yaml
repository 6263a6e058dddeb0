amazon-instruments:
  credit: Amazon reviews of musical instruments, 2014 edition, 5-core. He and McAuley, WWW 2016.
  format: amazon
  files:
    reviews:
      name: reviews_Musical_Instruments_5.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Musical_Instruments_5.json.gz
      sha256: 03f9cc27ae13a454cb4ea6cb620fb10546cc1194ef921441d1c5f34addff2748

tripadvisor-hotels:
  credit: TripAdvisor hotel reviews, reduced to their 3-core. Wang, Lu and Zhai, KDD 2010.
  format: lara
  files:
    reviews:
      # GitHub does not promise an archive's bytes, so the commit and the cleaned table are pinned.
      name: LARA-2ba6fe8.tar.gz
      url: https://github.com/redris96/LARA/archive/2ba6fe898d14e2c927d1b993e34102b0ef81395c.tar.gz
      # Only the named authors with two reviews or more, which is all that a 3-core can keep.
      substitutes: [Texts_repeat_users.tar.xz]
    locations:
      name: hotel_price_location
      url: https://raw.githubusercontent.com/redris96/LARA/2ba6fe898d14e2c927d1b993e34102b0ef81395c/Data/Vectors/hotel_price_location
      sha256: dc795b5fa2b56ad3999799d2775c64c2af700a737c8378c0842dc134297ee0fd
  contexts: [month, city]
  # The substitute lacks this hotel.
  options: {skip: [hotel_218524]}
  core: 3
  table_sha256: 22f7f43394610ce3d716e773902fa261046d3f0ff94d5972276c2a53533bb049
  rows: 250000

tripadvisor-trips:
  credit: TripAdvisor ratings with trip types, from CARSKit. Zheng, Mobasher and Burke, WI 2014.
  format: carskit
  files:
    ratings:
      name: Travel_TripAdvisor_v2.zip
      url: https://raw.githubusercontent.com/irecsys/CARSKit/0a1789fb0804b067cabd223c4b8fd8b4d2f6e881/context-aware_data_sets/Travel_TripAdvisor_v2.zip
      sha256: 8d607393b72e30fd1074be03dd8b817c80c8c79df14a597fe5cadf48cfa040e6
  options: {member: Data_TripAdvisor_v2.csv}
  columns: [rating]
  contexts: [trip-type, item-city]

depaul-movies:
  credit: DePaulMovie, a survey of film ratings in context, from CARSKit. Zheng, Mobasher and Burke, ICDM Workshops 2015.
  format: carskit
  files:
    ratings:
      name: Movie_DePaulMovie.zip
      url: https://raw.githubusercontent.com/irecsys/CARSKit/0a1789fb0804b067cabd223c4b8fd8b4d2f6e881/context-aware_data_sets/Movie_DePaulMovie.zip
      sha256: 6a7e7076b5de98fb7fd734fe817c97126262bf1a35267f5aca601b83a9abfbe3
  options: {member: ratings.txt}
  columns: [rating]
  contexts: [time, location, companion]

ml-100k:
  credit: MovieLens 100K, by GroupLens, as RecBole ships it. Harper and Konstan, TiiS 2015.
  format: recbole
  files:
    ratings:
      name: recbole-1.2.1-py3-none-any.whl
      pypi: recbole==1.2.1
      sha256: 9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407
  options: {name: ml-100k, numbers: [release_year]}
  columns: [rating, time]
  attributes: [class, release-year]
  knowledge: [titles, triples]

anime:
  credit: A. Fortes da Costa's sample of CooperUnion's Anime Recommendations Database, on Kaggle.
  format: anime
  files:
    ratings:
      name: anime.zip
      url: https://raw.githubusercontent.com/caserec/Datasets-for-Recommender-Systems/4180b4dc4103452c591a1718560d29bdf1f48540/Processed%20Datasets/Anime/anime.zip
      sha256: 99882032ba25342e7e15e9669f93d596ae1ce1d95ed40dd6199b27e943f9a925
  columns: [rating]
  keep_unrated: true
  attributes: [genres, type, episodes]
  rows: 520000

ml-1m:
  credit: MovieLens 1M, by GroupLens. Harper and Konstan, TiiS 2015.
  format: movielens
  files:
    ratings:
      name: ml-1m.zip
      url: https://files.grouplens.org/datasets/movielens/ml-1m.zip
      sha256: a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20
  options: {encoding: latin-1}
  columns: [rating, time]
  attributes: [genres, year]
  rows: 1000000

yelp:
  credit: Yelp's reviews of 2019, 5-core, as S3-Rec prepared them. Zhou et al., CIKM 2020.
  format: sequences
  files:
    sequences:
      name: Yelp.txt
      url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/Yelp.txt
      sha256: 724b219106b81dd2349027da997334ddb6da9fe2f152ad6e0d97a93170f7caed
    items:
      name: Yelp_item2attributes.json
      url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/Yelp_item2attributes.json
      sha256: f25acd5e1e680e0b22fd4e3f4fb6be4b2a7461e9222610616e3e1ee6702dd58d
  columns: [order]
  attributes: [attributes]
  rows: 320000

amazon-beauty:
  credit: Amazon Beauty (He and McAuley, WWW 2016), 5-core, as S3-Rec prepared it. Zhou et al., CIKM 2020.
  format: sequences
  files:
    sequences:
      name: Beauty.txt
      url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/Beauty.txt
      sha256: 226cce9c3105299ca0db9615d7d3fb32b3175e90da43100ae352599f0f0107b8
    items:
      name: Beauty_item2attributes.json
      url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/Beauty_item2attributes.json
      sha256: 129e40f67486f6877eff0f5318cfa8530ee8ac23d8b0d1de04e1bb7a2ba0b2d4
  columns: [order]
  attributes: [attributes]
  rows: 200000

amazon-music:
  credit: Amazon Digital Music (He and McAuley, WWW 2016), as MELT prepared it. Kim et al., SIGIR 2023.
  format: events
  files:
    events:
      name: Music.txt
      url: https://raw.githubusercontent.com/rlqja1107/MELT/dd7542f652695097d624a3e131796908485f4004/dataset/Music.txt
      sha256: ff4e7c170eb6030b61586402e2e31923fddbff4761f1c33cc7b66d44f95d9322
  columns: [time]
  rows: 130000

amazon-movies:
  credit: Amazon ratings of Movies and TV, 2014 edition. He and McAuley, WWW 2016.
  format: amazon_ratings
  files:
    ratings:
      name: ratings_Movies_and_TV.csv
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/ratings_Movies_and_TV.csv
  options: {edition: 2014}
  columns: [time]
  least_rating: 4
  core: 2
  user_core: 5
  rows: 4600000

bing-sample: &bing
  credit: The DKN authors' sample of Bing News (Wang et al., WWW 2018), with the triples among its own entities.
  format: bing
  files:
    train: &bing-train
      name: raw_train.txt
      url: https://raw.githubusercontent.com/hwwang55/DKN/90a188021a82ddaadffc44f6d87e1e72b1c3db9a/data/news/raw_train.txt
      sha256: 9a699aac3bc2e95437ea943f36771764e45dc2b16ff86db6aee54e38010fd839
    test: &bing-test
      name: raw_test.txt
      url: https://raw.githubusercontent.com/hwwang55/DKN/90a188021a82ddaadffc44f6d87e1e72b1c3db9a/data/news/raw_test.txt
      sha256: 5698c122c7643b0f5937e109fb2fc9a7716147fb3e15ab10c70eb4f76f2eefc9
    triples:
      name: kg_kgcn_2.txt
      url: https://raw.githubusercontent.com/noabartal/Final_project/413702e3017a23b743a6d4db8abba10723f78862/data/news/kg/kg_kgcn_2.txt
      sha256: cfae39195221a02f6e6d3047371a346960c6b289be30ca68d3e52add327fec97
    entity_index:
      name: entity2index.txt
      url: https://raw.githubusercontent.com/noabartal/Final_project/413702e3017a23b743a6d4db8abba10723f78862/data/news/kg/entity2index.txt
      sha256: 211827bc5f8c2da5f6a92ee24a719f821271638cef060d8d6e56d5a0ef0302ff
  columns: [label]
  knowledge: [titles, triples]

bing-whole-graph:
  <<: *bing
  credit: The DKN authors' sample of Bing News, with their graph file, which their README calls a small sample. Wang et al., WWW 2018.
  files:
    train: *bing-train
    test: *bing-test
    triples:
      name: kg.txt
      url: https://raw.githubusercontent.com/hwwang55/DKN/90a188021a82ddaadffc44f6d87e1e72b1c3db9a/data/kg/kg.txt
  rows: 1000000

citeulike-a:
  credit: CiteULike-a (Wang, Chen and Li, IJCAI 2013), in the split that Ferrari Dacrema et al. used, TOIS 2021.
  format: citeulike
  files:
    train:
      name: cf-train-10-users.dat
      url: https://raw.githubusercontent.com/MaurizioFD/RecSys2019_DeepLearning_Evaluation/f5618c65573c5b220713775bdd56971663de9828/Conferences/KDD/CollaborativeVAE_github/data/citeulike-a/cf-train-10-users.dat
      sha256: d743cc216f1383e40767b5979ceae736009bf30835d49334ecfbdd692622c28f
    test:
      name: cf-test-10-users.dat
      url: https://raw.githubusercontent.com/MaurizioFD/RecSys2019_DeepLearning_Evaluation/f5618c65573c5b220713775bdd56971663de9828/Conferences/KDD/CollaborativeVAE_github/data/citeulike-a/cf-test-10-users.dat
      sha256: 204a51f7496fb1234e2b7acbc52084043fe1f784e070e16d254945abd2482d39
  columns: []
  rows: 205000
