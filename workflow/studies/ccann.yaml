title: CCANN
paper: >-
  Li, Dong and Chen, "Context-aware Co-Attention Neural Network for Service Recommendations",
  ICDE Workshops 2019.
task: rating
language: en
seeds: 9

method:
  - Entity2Vec and word2vec are fitted anew to each split's training reviews.
  - Each model stops on validation error, and is tested at its best epoch.
  - Every model's predictions are held to the range of the training ratings.
  - A context's value is UNK where it is missing, or has fewer than 100 rows.
departures:
  - The authors' crawl was never released, so no measured number is on the paper's data.
  - >-
    Entity2Vec is gensim's Doc2Vec, averaging the user, the item, the contexts and one word on each
    side. It differs from the paper in these ways. It samples 5 negative words in place of a full
    softmax, has no output bias, and uses plain SGD for a fixed number of epochs. It trains on every
    position, those near a review's ends too, and skips frequent words at random, where the paper
    samples 10% of each review. The 20,000 words are the most frequent by count, as in the authors'
    code, not by document frequency.
  - >-
    CCANN and CCANN_rand start from vectors of the same mean and variance. In the authors' code
    their scales differ tenfold, which would confound the ablation.
  - >-
    Adam moves only the vectors that a batch uses. FM is trained that way too, not by libFM. NFM
    has one hidden layer. AIN has none, which is our reading of the paper's removal of its fully
    connected layers.
  - >-
    Every model trains on the ratings' z-scores. FM, NFM, AIN and CCANN have ridge penalties on their
    ids' biases and vectors, average their weights, and are validated four times in each epoch. On
    tripadvisor-hotels, the searches of NFM and AIN start from pilot runs on the validation rows.
    CCANN had a pilot too, which did not improve on its search.
  - >-
    ConvMF+ and DeepCoNN read word2vec vectors of the training reviews, not Google News's.
    DeepCoNN departs from its own paper as its study says. PMF and ConvMF+ centre their priors on
    a shared vector, not on zero, which lets them learn biases and is far better on sparse data.
  - >-
    Mean, Bias and the rows with shuffled contexts are not in the paper. A shuffled row has the
    same network, but each rating has the contexts of an unrelated training row. It shows whether
    a gain comes from the contexts.

protocols:
  paper: {validation: 0.1, test: 0.1, cover: true, folds: true}

models:
  pmf: {factors: 20}
  deepconn: {fm_rank: 10}

rows:
  Mean: {model: mean}
  Bias: {model: bias}
  PMF: {model: pmf}
  FM: {model: fm}
  ConvMF+: {model: convmf}
  DeepCoNN: {model: deepconn}
  NFM: {model: nfm}
  AIN: {model: ain}
  CCANN_rand: {model: ccann, settings: {start: random}}
  CCANN: {model: ccann}
  CCANN_rand-shuffled: {model: ccann, settings: {start: random, shuffle_contexts: true}}
  CCANN-shuffled: {model: ccann, settings: {shuffle_contexts: true}}

outputs:
  verdicts: {kind: verdicts, title: The paper's claims}
  statistics:
    kind: statistics
    title: Data (the paper's Table I)
    published:
      Hong Kong: {Users: 137145, Items: 247889, Ratings: 2118108, Ratings per user: 15.44, Ratings per item: 8.54}
      New York: {Users: 471243, Items: 297270, Ratings: 4572716, Ratings per user: 9.70, Ratings per item: 15.38}
      London: {Users: 639710, Items: 354841, Ratings: 6382831, Ratings per user: 9.98, Ratings per item: 17.99}
  context-values:
    kind: context_values
    title: Context values (the paper's Table II)
  comparison:
    kind: comparison
    title: CCANN against the baselines (the paper's Table III)
    metrics: [rmse]
    rows: [Mean, Bias, PMF, FM, ConvMF+, DeepCoNN, NFM, AIN, CCANN_rand, CCANN, CCANN_rand-shuffled, CCANN-shuffled]
    published:
      Hong Kong:
        {PMF: 1.1185, FM: 1.0140, ConvMF+: 0.9001, DeepCoNN: 0.8546, NFM: 0.8481, AIN: 0.8469, CCANN_rand: 0.8439, CCANN: 0.8409}
      New York:
        {PMF: 1.1926, FM: 1.0491, ConvMF+: 0.9975, DeepCoNN: 0.8815, NFM: 0.8727, AIN: 0.8664, CCANN_rand: 0.8658, CCANN: 0.8652}
      London:
        {PMF: 1.1923, FM: 1.0437, ConvMF+: 0.9832, DeepCoNN: 0.8805, NFM: 0.8661, AIN: 0.8606, CCANN_rand: 0.8598, CCANN: 0.8586}
  dimension:
    kind: sweep
    title: The vectors' dimension (the paper's Figure 4)
    metrics: [rmse]
    rows: [CCANN]
    setting: size
    axis: Dimension
    values: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
    note: The published values were read off the paper's plot.
    published:
      Hong Kong: {10: .842, 20: .843, 30: .839, 40: .840, 50: .838, 60: .842, 70: .844, 80: .843, 90: .839, 100: .849}
  learning-rate:
    kind: sweep
    title: The learning rate (the paper's Figure 5)
    metrics: [rmse]
    rows: [CCANN]
    setting: learning_rate
    axis: Learning rate
    log_axis: true
    values: [0.00001, 0.0001, 0.001, 0.01, 0.1]
    note: The published values were read off the paper's plot.
    published:
      Hong Kong: {0.00001: .91, 0.0001: .85, 0.001: .84, 0.01: .89, 0.1: 1.19}
  training-time:
    kind: training_time
    title: Training time relative to NFM
    rows: [NFM, AIN, CCANN_rand, CCANN, ConvMF+, DeepCoNN]
    note: The paper gives its ratios as rough ones, from a Tesla K80.
    published:
      Hong Kong: {NFM: 1, AIN: 1, CCANN: 1, ConvMF+: 13, DeepCoNN: 68}
  attention:
    kind: attention
    title: CCANN's attention to each context (not in the paper)
    rows: [CCANN]
  attention-example:
    kind: attention_example
    title: A worked example of CCANN's attention (not in the paper)
    rows: [CCANN]
    max_seeds: 1
  nearest-words:
    kind: nearest_words
    title: Each context value's nearest words in Entity2Vec (not in the paper)
    rows: [CCANN]
    max_seeds: 1
  curves: {kind: curves, title: Learning curves (not in the paper), of: comparison}
  cost: {kind: cost, title: Accuracy against training time (not in the paper), of: comparison}

claims:
  beats-pmf: {text: CCANN beats PMF, output: comparison, better: CCANN, worse: PMF, metric: rmse}
  beats-fm: {text: CCANN beats FM, output: comparison, better: CCANN, worse: FM, metric: rmse}
  beats-convmf: {text: CCANN beats ConvMF+, output: comparison, better: CCANN, worse: ConvMF+, metric: rmse}
  beats-deepconn: {text: CCANN beats DeepCoNN, output: comparison, better: CCANN, worse: DeepCoNN, metric: rmse}
  beats-nfm: {text: CCANN beats NFM, output: comparison, better: CCANN, worse: NFM, metric: rmse}
  beats-ain: {text: CCANN beats AIN, output: comparison, better: CCANN, worse: AIN, metric: rmse}
  rand-beats-pmf: &rand {text: CCANN_rand beats PMF, output: comparison, better: CCANN_rand, worse: PMF, metric: rmse}
  rand-beats-fm: {<<: *rand, text: CCANN_rand beats FM, worse: FM}
  rand-beats-nfm: {<<: *rand, text: CCANN_rand beats NFM, worse: NFM}
  rand-beats-ain: {<<: *rand, text: CCANN_rand beats AIN, worse: AIN}
  entity2vec-helps: {text: Entity2Vec helps, output: comparison, better: CCANN, worse: CCANN_rand, metric: rmse}
  context-helps: {text: Contexts help CCANN, output: comparison, better: CCANN, worse: CCANN-shuffled, metric: rmse}
  context-helps-without-text:
    {text: Contexts help CCANN_rand, output: comparison, better: CCANN_rand, worse: CCANN_rand-shuffled, metric: rmse}

headlines:
  - text: CCANN beats all its baselines
    claims: [beats-pmf, beats-fm, beats-convmf, beats-deepconn, beats-nfm, beats-ain]

# A suite's section overrides everything above.
suites:
  demo:
    datasets: [synthetic-hotels, synthetic-trips]
    seeds: 3
    models:
      ccann: {size: 20, learning_rate: 0.01, initial_scale: 0.3, entity_epochs: 10}
      fm: {learning_rate: 0.01}
      nfm: {size: 20, learning_rate: 0.01, initial_scale: 0.3}
      ain: {size: 20, learning_rate: 0.01, initial_scale: 0.3}
      convmf: {word_size: 24, kernels: 16, hidden: 32, document_length: 200, user_penalty: 3}
      deepconn: {word_size: 24, kernels: 24, factors: 10, document_length: 200, learning_rate: 0.01, patience: 2}
    outputs:
      dimension: {datasets: [synthetic-hotels], max_seeds: 1, values: [10, 20, 30]}
      learning-rate: {datasets: [synthetic-hotels], max_seeds: 1, values: [0.001, 0.01, 0.1]}
  public:
    datasets: [tripadvisor-hotels, tripadvisor-trips, depaul-movies]
    # Pilot runs on the validation rows found these first trials, which 20 trials had missed.
    dataset_models:
      tripadvisor-hotels:
        nfm: {factor_penalty: 100}
        ain: {factor_penalty: 100, learning_rate: 0.01}
    outputs:
      context-values:
        note: The month of tripadvisor-hotels is the review's, not the stay's as in the paper.
      comparison:
        note: >-
          The month of tripadvisor-hotels is the review's, not the stay's as in the paper. In
          depaul-movies, a user rates one film in several contexts, so most test pairs have a
          training row in another context.
      dimension: {datasets: [tripadvisor-hotels], max_seeds: 3}
      learning-rate: {datasets: [tripadvisor-hotels], max_seeds: 3}
  paper:
    datasets: [tripadvisor-hong-kong, tripadvisor-new-york, tripadvisor-london]
    outputs:
      dimension: {datasets: [tripadvisor-hong-kong], max_seeds: 1}
      learning-rate: {datasets: [tripadvisor-hong-kong], max_seeds: 1}
