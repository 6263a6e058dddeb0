title: DeepCoNN
paper: >-
  Zheng, Noroozi and Yu, "Joint Deep Modeling of Users and Items Using Reviews for
  Recommendation", WSDM 2017.
task: rating
seeds: 9

method:
  - Vocabularies, word vectors, topics and documents come from a split's training reviews alone.
  - Each model stops on validation MSE, and is tested at its best epoch.
  - Every model's predictions are held to the range of the training ratings.
departures:
  - >-
    word2vec is trained on each split's training reviews, and stays fixed while DeepCoNN trains.
    The paper uses the Google News vectors, which the setting word_file accepts. The row
    DeepCoNN-MiniLM of the public and paper suites has other pretrained vectors than the paper's:
    the input embeddings of all-MiniLM-L6-v2, reduced from 384 to 300 dimensions by PCA.
  - >-
    The paper does not say whether a document holds the review being predicted. Here it does not,
    except in the table that compares the choices.
  - >-
    The paper omits the dropout rate, the rank of the factorization machine, the document length
    and the tokeniser, so these are our choices. The loss is the squared error, and RMSprop keeps
    0.9 of its running average, where the paper's formula gives that weight to the new gradient.
  - >-
    DeepCoNN is validated and kept as the mean of each epoch's weights. At the paper's learning
    rate, RMSprop's last step moves the validation MSE by more than the gaps between the variants.
  - >-
    The paper does not say how TF-IDF enters the CNN. Here a word's vector is its TF-IDF weights
    across the training reviews, reduced to the word size by truncated SVD.
  - >-
    MF, PMF, LDA, CTR and CDL centre their priors on one shared vector, not on zero, which lets them
    learn biases. With priors at zero they are no better than Mean on sparse data. LDA's user
    vectors are solved exactly, not by descent. CTR and HFT update their topics with expected
    counts, where HFT's authors sample them.
  - >-
    The paper's penalties do not fit centred priors, so the baselines' tuning starts from our
    defaults. Those came from the public suite's validation rows, which is a head start.
  - >-
    Every model trains on the ratings' z-scores. The dot product of DeepCoNN-DP has an intercept,
    as the factorization machine has. MF's penalty is multiplied by a tuned power of the rating count.
  - Mean and Bias are not in the paper. They show what is gained without factors or text.

protocols:
  paper: {validation: 0.1, test: 0.1, folds: true}
  thinned: {validation: 0.1, test: 0.1, keep: 0.5, folds: true}

rows:
  Mean: {model: mean}
  Bias: {model: bias}
  MF: {model: mf}
  PMF: {model: pmf}
  LDA: {model: lda}
  CTR: {model: ctr}
  HFT-10: {model: hft, settings: {factors: 10}}
  HFT-50: {model: hft, settings: {factors: 50}}
  CDL: {model: cdl}
  DeepCoNN: {model: deepconn}
  DeepCoNN-User: {model: deepconn, settings: {item_tower: id}}
  DeepCoNN-Item: {model: deepconn, settings: {user_tower: id}}
  DeepCoNN-TFIDF: {model: deepconn, settings: {word_vectors: tfidf}}
  DeepCoNN-Random: {model: deepconn, settings: {word_vectors: random}}
  # With a commit, planning needs no network.
  DeepCoNN-MiniLM:
    model: deepconn
    settings: {word_model: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  DeepCoNN-DP: {model: deepconn, settings: {head: dot}}
  Target in neither input: {model: deepconn, settings: {target_review: neither}}
  Target in training inputs: {model: deepconn, settings: {target_review: training}}
  Target in both inputs: {model: deepconn, settings: {target_review: both}, leakage: true}

outputs:
  verdicts: {kind: verdicts, title: The paper's claims}
  statistics:
    kind: statistics
    title: Data (the paper's Table 2)
    published:
      Yelp:
        {Users: 366715, Items: 60785, Ratings: 1569264, Words: 198000000, Ratings per user: 4.3, Words per review: 126.41}
      Amazon:
        {Users: 6643669, Items: 2441053, Ratings: 34686770, Words: 4053000000, Ratings per user: 5.2, Words per review: 116.67}
      Beer:
        {Users: 40213, Items: 110419, Ratings: 2924127, Words: 154000000, Ratings per user: 72.7, Words per review: 52.67}
  comparison:
    kind: comparison
    title: DeepCoNN against the baselines (the paper's Table 3)
    metrics: [mse]
    rows: [Mean, Bias, MF, PMF, LDA, CTR, HFT-10, HFT-50, CDL, DeepCoNN]
    published:
      Yelp: {MF: 1.792, PMF: 1.783, LDA: 1.788, CTR: 1.612, HFT-10: 1.583, HFT-50: 1.587, CDL: 1.574, DeepCoNN: 1.441}
      Amazon: {MF: 1.471, PMF: 1.460, LDA: 1.459, CTR: 1.418, HFT-10: 1.378, HFT-50: 1.383, CDL: 1.372, DeepCoNN: 1.268}
      Beer: {MF: 0.612, PMF: 0.527, LDA: 0.306, CTR: 0.305, HFT-10: 0.303, HFT-50: 0.302, CDL: 0.299, DeepCoNN: 0.273}
  variants:
    kind: comparison
    title: Variants of DeepCoNN (the paper's Table 4)
    metrics: [mse]
    rows: [DeepCoNN-User, DeepCoNN-Item, DeepCoNN-TFIDF, DeepCoNN-Random, DeepCoNN-DP, DeepCoNN]
    note: The paper's Musical Instruments is the whole category, not its 5-core.
    published:
      Yelp:
        {DeepCoNN-User: 1.577, DeepCoNN-Item: 1.578, DeepCoNN-TFIDF: 1.713, DeepCoNN-Random: 1.799, DeepCoNN-DP: 1.491, DeepCoNN: 1.441}
      Musical Instruments:
        {DeepCoNN-User: 1.373, DeepCoNN-Item: 1.372, DeepCoNN-TFIDF: 1.469, DeepCoNN-Random: 1.517, DeepCoNN-DP: 1.253, DeepCoNN: 1.233}
      Beer:
        {DeepCoNN-User: 0.292, DeepCoNN-Item: 0.296, DeepCoNN-TFIDF: 0.589, DeepCoNN-Random: 0.627, DeepCoNN-DP: 0.278, DeepCoNN: 0.273}
  factors:
    kind: sweep
    title: The number of latent factors (the paper's Figure 2)
    metrics: [mse]
    rows: [DeepCoNN]
    setting: factors
    axis: Latent factors
    values: [5, 10, 25, 50, 75, 100]
    note: The published values were read off the paper's plot.
    published:
      Yelp: {5: 1.77, 10: 1.56, 25: 1.51, 50: 1.48, 75: 1.48, 100: 1.49}
  kernels:
    kind: sweep
    title: The number of convolution kernels (the paper's Figure 2)
    metrics: [mse]
    rows: [DeepCoNN]
    setting: kernels
    axis: Kernels
    values: [10, 50, 100, 200, 300, 400]
    note: The published values were read off the paper's plot.
    published:
      Yelp: {10: 1.84, 50: 1.53, 100: 1.48, 200: 1.49, 300: 1.49, 400: 1.50}
  cold-start:
    kind: cold_start
    title: Users and items with few reviews (the paper's Figure 3)
    metrics: [mse]
    rows: [DeepCoNN, MF, Bias, PMF, LDA, CTR, HFT-10, HFT-50, CDL]
    protocol: thinned
    note: >-
      Half of the training rows are left out, since a k-core has few cold users. The published
      values are gains over MF, read off the paper's plot.
    published:
      Yelp:
        {users-1: .14, users-2: .12, users-3: .12, users-4: .11, users-5: .06, items-1: .14, items-2: .12, items-3: .08, items-4: .07, items-5: .06}
      Musical Instruments:
        {users-1: .18, users-2: .12, users-3: .11, users-4: .09, users-5: .01, items-1: .15, items-2: .13, items-3: .12, items-4: .09, items-5: .09}
      Beer:
        {users-1: .20, users-2: .18, users-3: .15, users-4: .14, users-5: .13, items-1: .18, items-2: .165, items-3: .155, items-4: .146, items-5: .144}
  target-review:
    kind: comparison
    title: DeepCoNN with and without the review being predicted (not in the paper)
    metrics: [mse]
    rows: [Target in neither input, Target in training inputs, Target in both inputs]
    max_seeds: 3
  curves: {kind: curves, title: Learning curves (not in the paper), of: comparison}
  cost: {kind: cost, title: Accuracy against training time (not in the paper), of: comparison}

claims:
  beats-mf: {text: DeepCoNN beats MF, output: comparison, better: DeepCoNN, worse: MF, metric: mse}
  beats-pmf: {text: DeepCoNN beats PMF, output: comparison, better: DeepCoNN, worse: PMF, metric: mse}
  beats-lda: {text: DeepCoNN beats LDA, output: comparison, better: DeepCoNN, worse: LDA, metric: mse}
  beats-ctr: {text: DeepCoNN beats CTR, output: comparison, better: DeepCoNN, worse: CTR, metric: mse}
  beats-hft-10: {text: DeepCoNN beats HFT-10, output: comparison, better: DeepCoNN, worse: HFT-10, metric: mse}
  beats-hft-50: {text: DeepCoNN beats HFT-50, output: comparison, better: DeepCoNN, worse: HFT-50, metric: mse}
  beats-cdl: {text: DeepCoNN beats CDL, output: comparison, better: DeepCoNN, worse: CDL, metric: mse}
  item-text-helps:
    {text: The item's reviews help, output: variants, better: DeepCoNN, worse: DeepCoNN-User, metric: mse}
  user-text-helps:
    {text: The user's reviews help, output: variants, better: DeepCoNN, worse: DeepCoNN-Item, metric: mse}
  word2vec-beats-tfidf:
    {text: word2vec beats TF-IDF, output: variants, better: DeepCoNN, worse: DeepCoNN-TFIDF, metric: mse}
  word2vec-beats-random:
    {text: word2vec beats random vectors, output: variants, better: DeepCoNN, worse: DeepCoNN-Random, metric: mse}
  fm-beats-dot:
    {text: The factorization machine beats a dot product, output: variants, better: DeepCoNN, worse: DeepCoNN-DP, metric: mse}
  cold-users-gain-most: &users
    text: The gain over MF is larger for users with one or two reviews than with more
    output: cold-start
    better: DeepCoNN
    worse: MF
    metric: mse
    slice: cold-users
    more_than_on: warm-users
  cold-users-gain-most-over-best:
    <<: *users
    text: The gain over the best baseline is larger for users with one or two reviews than with more
    worse: &baselines [MF, Bias, PMF, LDA, CTR, HFT-10, HFT-50, CDL]
  cold-items-gain-most: &items
    text: The gain over MF is larger for items with one or two reviews than with more
    output: cold-start
    better: DeepCoNN
    worse: MF
    metric: mse
    slice: cold-items
    more_than_on: warm-items
  cold-items-gain-most-over-best:
    <<: *items
    text: The gain over the best baseline is larger for items with one or two reviews than with more
    worse: *baselines

headlines:
  - text: DeepCoNN beats all its baselines
    claims: [beats-mf, beats-pmf, beats-lda, beats-ctr, beats-hft-10, beats-hft-50, beats-cdl]

# A suite's section overrides everything above.
suites:
  demo:
    datasets: [synthetic-amazon, synthetic-yelp]
    seeds: 3
    models:
      deepconn: {word_size: 24, kernels: 50, factors: 10, document_length: 200, learning_rate: 0.01, patience: 2}
      mf: {penalty: 20, count_exponent: 0}
      hft: {factor_penalty: 2}
      cdl: {hidden: 32, factors: 10, user_penalty: 5, item_penalty: 5}
    outputs:
      variants: &brief {datasets: [synthetic-amazon], max_seeds: 2}
      factors: {datasets: [synthetic-amazon], max_seeds: 1, values: [5, 10, 25]}
      kernels: {datasets: [synthetic-amazon], max_seeds: 1, values: [10, 50, 100]}
      cold-start: *brief
      target-review: {<<: *brief, max_seeds: 1}
  public:
    datasets: [amazon-instruments, tripadvisor-hotels]
    outputs:
      variants:
        rows: &pretrained [DeepCoNN-User, DeepCoNN-Item, DeepCoNN-TFIDF, DeepCoNN-Random, DeepCoNN-MiniLM, DeepCoNN-DP, DeepCoNN]
      factors: {datasets: [tripadvisor-hotels], max_seeds: 1}
      kernels: {datasets: [tripadvisor-hotels], max_seeds: 1}
  paper:
    datasets:
      - yelp-reviews
      - beer
      - amazon2014-instant-video
      - amazon2014-apps-android
      - amazon2014-automotive
      - amazon2014-baby
      - amazon2014-beauty
      - amazon2014-books
      - amazon2014-cds-vinyl
      - amazon2014-cell-phones-accessories
      - amazon2014-clothing-shoes-jewelry
      - amazon2014-digital-music
      - amazon2014-electronics
      - amazon2014-grocery-gourmet-food
      - amazon2014-health-personal-care
      - amazon2014-home-kitchen
      - amazon2014-kindle-store
      - amazon2014-movies-tv
      - amazon2014-musical-instruments
      - amazon2014-office-products
      - amazon2014-patio-lawn-garden
      - amazon2014-pet-supplies
      - amazon2014-sports-outdoors
      - amazon2014-tools-home-improvement
      - amazon2014-toys-games
      - amazon2014-video-games
    outputs:
      comparison:
        note: The paper averages 21 Amazon categories that it does not name. These are all 24 of 2014.
      variants: {datasets: &three [yelp-reviews, amazon2014-musical-instruments, beer], rows: *pretrained}
      factors: {datasets: [yelp-reviews], max_seeds: 3}
      kernels: {datasets: [yelp-reviews], max_seeds: 3}
      cold-start:
        datasets: *three
        protocol: paper
        note: The published values are gains over MF, read off the paper's plot.
      target-review: {datasets: *three}
