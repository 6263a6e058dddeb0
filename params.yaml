# null means "use the default". docs/settings.md lists every setting.
suite: demo # demo, public, paper, or own for the files under `data`
studies: null # as in [pmn, dkn]
tables: null # as in [pmn/ablation], or [ablation] for that table of each study
cores: null # the maximum number of local cores
device: auto # auto, cpu or cuda
threads: 1 # for each training job; a change retrains, since it changes the arithmetic
gpu_jobs: 4 # concurrent training jobs per GPU
trials: null # tuning trials per model

data: null # custom data sets, as in {shop: {file: ratings.csv, user: customer}}

suites: # seeds: a count or a list
  demo: {seeds: null}
  public: {seeds: null}
  paper: {seeds: null}
  own: {seeds: null}

models:
  deepconn:
    learning_rate: null
    epochs: null
    batch_size: null
    dropout: null
    factors: null
    kernels: null
    window: null
    document_length: null
    word_size: null
    word_file: null
    word_model: null
    train_words: null
  bias: {user_penalty: null, item_penalty: null}
  mf: {factors: null, penalty: null, count_exponent: null, epochs: null}
  pmf: {factors: null, user_penalty: null, item_penalty: null, epochs: null}
  lda: {topics: null, user_penalty: null}
  ctr: {topics: null, user_penalty: null, item_penalty: null, epochs: null}
  hft: {text_weight: null, factor_penalty: null, user_bias_penalty: null, item_bias_penalty: null, epochs: null}
  cdl: {factors: null, user_penalty: null, item_penalty: null, learning_rate: null, epochs: null}
  ccann: {size: null, learning_rate: null, factor_penalty: null, weight_decay: null, batch_size: null, epochs: null}
  fm: {size: null, learning_rate: null, user_bias_penalty: null, bias_penalty: null, factor_penalty: null, weight_decay: null, epochs: null}
  nfm: {size: null, learning_rate: null, user_bias_penalty: null, bias_penalty: null, factor_penalty: null, weight_decay: null, dropout: null, epochs: null}
  ain: {size: null, learning_rate: null, user_bias_penalty: null, bias_penalty: null, factor_penalty: null, weight_decay: null, epochs: null}
  convmf: {factors: null, user_penalty: null, item_penalty: null, learning_rate: null, epochs: null}
  itemmean: {prior_rows: null}
  pmn: {size: null, history: null, learning_rate: null, weight_decay: null, dropout: null, batch_size: null, epochs: null}
  din: {size: null, history: null, learning_rate: null, weight_decay: null, dropout: null, batch_size: null, epochs: null}
  deepfm: {size: null, history: null, learning_rate: null, weight_decay: null, dropout: null, batch_size: null, epochs: null}
  pnn: {size: null, history: null, learning_rate: null, weight_decay: null, dropout: null, batch_size: null, epochs: null}
  widedeep: {size: null, history: null, learning_rate: null, weight_decay: null, dropout: null, batch_size: null, epochs: null}
  bert4rec: {size: null, length: null, masking: null, dropout: null, softmax: null, learning_rate: null, epochs: null}
  sasrec: {size: null, length: null, dropout: null, softmax: null, learning_rate: null, epochs: null}
  gru4rec: {size: null, length: null, dropout: null, softmax: null, learning_rate: null, epochs: null}
  sdiv: {size: null, dropout: null, softmax: null, learning_rate: null, epochs: null}
  cities: {contexts: null, window: null, dropout: null, learning_rate: null, epochs: null}
  reranking: {pool: null}
  shift: {tail_shift: null, popularity_penalty: null}
  dkn: {word_size: null, word_file: null, word_model: null, entity_size: null, filters: null, history: null, learning_rate: null, dropout: null, batch_size: null, epochs: null}
  kpcnn: {word_file: null, word_model: null, filters: null, history: null, learning_rate: null, dropout: null, batch_size: null, epochs: null}
  libfm: {size: null, history: null, learning_rate: null, weight_decay: null, epochs: null}
  youtubenet: {size: null, history: null, learning_rate: null, weight_decay: null, epochs: null}
  dssm: {size: null, history: null, learning_rate: null, weight_decay: null, epochs: null}
  dmf: {size: null, history: null, learning_rate: null, weight_decay: null, epochs: null}
  buyagain: {half_life: null, weight_exponent: null}
  blend: {base: null, repeat_weight: null, half_life: null}
  itemknn: {neighbours: null, shrinkage: null, weighting: null, recency: null}
  rp3beta: {neighbours: null, alpha: null, beta: null, recency: null}
  ease: {penalty: null, max_gram_size: null, recency: null}
  ials: {factors: null, alpha: null, penalty: null, epochs: null}
  bpr: {factors: null, learning_rate: null, penalty: null, epochs: null}
  multvae: {hidden: null, size: null, dropout: null, beta: null, learning_rate: null, epochs: null}
  lightgcn: {size: null, layers: null, penalty: null, learning_rate: null, epochs: null}
