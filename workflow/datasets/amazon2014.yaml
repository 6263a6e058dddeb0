# The whole categories of the 2014 edition. Their publisher gives no checksums.
amazon2014-instant-video: &amazon
  credit: Amazon reviews, 2014 edition. He and McAuley, WWW 2016.
  format: amazon
  group: Amazon
  rows: 600000
  files:
    reviews:
      name: reviews_Amazon_Instant_Video.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Amazon_Instant_Video.json.gz

amazon2014-apps-android:
  <<: *amazon
  rows: 2700000
  files:
    reviews:
      name: reviews_Apps_for_Android.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Apps_for_Android.json.gz

amazon2014-automotive:
  <<: *amazon
  rows: 1400000
  files:
    reviews:
      name: reviews_Automotive.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Automotive.json.gz

amazon2014-baby:
  <<: *amazon
  rows: 1000000
  files:
    reviews:
      name: reviews_Baby.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Baby.json.gz

amazon2014-beauty:
  <<: *amazon
  rows: 2100000
  files:
    reviews:
      name: reviews_Beauty.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Beauty.json.gz

amazon2014-books:
  <<: *amazon
  rows: 22600000
  files:
    reviews:
      name: reviews_Books.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Books.json.gz

amazon2014-cds-vinyl:
  <<: *amazon
  rows: 3800000
  files:
    reviews:
      name: reviews_CDs_and_Vinyl.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_CDs_and_Vinyl.json.gz

amazon2014-cell-phones-accessories:
  <<: *amazon
  rows: 3500000
  files:
    reviews:
      name: reviews_Cell_Phones_and_Accessories.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Cell_Phones_and_Accessories.json.gz

amazon2014-clothing-shoes-jewelry:
  <<: *amazon
  rows: 5800000
  files:
    reviews:
      name: reviews_Clothing_Shoes_and_Jewelry.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Clothing_Shoes_and_Jewelry.json.gz

amazon2014-digital-music:
  <<: *amazon
  rows: 900000
  files:
    reviews:
      name: reviews_Digital_Music.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Digital_Music.json.gz

amazon2014-electronics:
  <<: *amazon
  rows: 7900000
  files:
    reviews:
      name: reviews_Electronics.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Electronics.json.gz

amazon2014-grocery-gourmet-food:
  <<: *amazon
  rows: 1300000
  files:
    reviews:
      name: reviews_Grocery_and_Gourmet_Food.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Grocery_and_Gourmet_Food.json.gz

amazon2014-health-personal-care:
  <<: *amazon
  rows: 3000000
  files:
    reviews:
      name: reviews_Health_and_Personal_Care.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Health_and_Personal_Care.json.gz

amazon2014-home-kitchen:
  <<: *amazon
  rows: 4300000
  files:
    reviews:
      name: reviews_Home_and_Kitchen.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Home_and_Kitchen.json.gz

amazon2014-kindle-store:
  <<: *amazon
  rows: 3300000
  files:
    reviews:
      name: reviews_Kindle_Store.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Kindle_Store.json.gz

amazon2014-movies-tv:
  <<: *amazon
  rows: 4700000
  files:
    reviews:
      name: reviews_Movies_and_TV.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Movies_and_TV.json.gz

amazon2014-musical-instruments:
  <<: *amazon
  rows: 600000
  files:
    reviews:
      name: reviews_Musical_Instruments.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Musical_Instruments.json.gz

amazon2014-office-products:
  <<: *amazon
  rows: 1300000
  files:
    reviews:
      name: reviews_Office_Products.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Office_Products.json.gz

amazon2014-patio-lawn-garden:
  <<: *amazon
  rows: 1000000
  files:
    reviews:
      name: reviews_Patio_Lawn_and_Garden.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Patio_Lawn_and_Garden.json.gz

amazon2014-pet-supplies:
  <<: *amazon
  rows: 1300000
  files:
    reviews:
      name: reviews_Pet_Supplies.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Pet_Supplies.json.gz

amazon2014-sports-outdoors:
  <<: *amazon
  rows: 3300000
  files:
    reviews:
      name: reviews_Sports_and_Outdoors.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Sports_and_Outdoors.json.gz

amazon2014-tools-home-improvement:
  <<: *amazon
  rows: 2000000
  files:
    reviews:
      name: reviews_Tools_and_Home_Improvement.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Tools_and_Home_Improvement.json.gz

amazon2014-toys-games:
  <<: *amazon
  rows: 2300000
  files:
    reviews:
      name: reviews_Toys_and_Games.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Toys_and_Games.json.gz

amazon2014-video-games:
  <<: *amazon
  rows: 1400000
  files:
    reviews:
      name: reviews_Video_Games.json.gz
      url: https://snap.stanford.edu/data/amazon/productGraph/categoryFiles/reviews_Video_Games.json.gz
