# Selected by `snakemake tune`, on validation rows. `trials` is each model's budget.
trials: 20
datasets:
  tripadvisor-hotels:
    Bias: {user_penalty: 5.6, item_penalty: 2.8}
    PMF: {user_penalty: 26.0, item_penalty: 18.0, factors: 20}
    FM: {learning_rate: 0.01, user_bias_penalty: 10.0, bias_penalty: 5.0, factor_penalty: 10.0, initial_scale: 0.05}
    ConvMF+: {user_penalty: 36.0, item_penalty: 19.0, dropout: 0.15}
    DeepCoNN: {learning_rate: 0.002, dropout: 0.2, weight_decay: 0.0}
    NFM: {learning_rate: 0.021, user_bias_penalty: 15.0, bias_penalty: 6.5, factor_penalty: 300.0, initial_scale: 0.041}
    AIN: {learning_rate: 0.01, user_bias_penalty: 10.0, bias_penalty: 5.0, factor_penalty: 100.0, initial_scale: 0.05}
    CCANN_rand: {learning_rate: 0.018, factor_penalty: 1.6, initial_scale: 0.023}
    CCANN: {learning_rate: 0.0011, factor_penalty: 4.9, initial_scale: 0.072}
    CCANN_rand-shuffled: {learning_rate: 0.0047, factor_penalty: 16.0, initial_scale: 0.028}
    CCANN-shuffled: {learning_rate: 0.0038, factor_penalty: 1.3, initial_scale: 0.041}
  tripadvisor-trips:
    Bias: {user_penalty: 87.0, item_penalty: 650.0}
    PMF: {user_penalty: 350.0, item_penalty: 710.0, factors: 25}
    FM: {learning_rate: 0.01, user_bias_penalty: 10.0, bias_penalty: 5.0, factor_penalty: 10.0, initial_scale: 0.05}
    NFM: {learning_rate: 0.0041, user_bias_penalty: 19.0, bias_penalty: 800.0, factor_penalty: 75.0, initial_scale: 0.052}
    AIN: {learning_rate: 0.011, user_bias_penalty: 710.0, bias_penalty: 89.0, factor_penalty: 6.3, initial_scale: 0.023}
    CCANN_rand: {learning_rate: 0.0053, factor_penalty: 0.16, initial_scale: 0.033}
    CCANN_rand-shuffled: {learning_rate: 0.0083, factor_penalty: 0.26, initial_scale: 0.079}
  depaul-movies:
    Bias: {user_penalty: 1.2, item_penalty: 1.2}
    PMF: {user_penalty: 4.5, item_penalty: 1.1, factors: 25}
    FM: {learning_rate: 0.029, user_bias_penalty: 360.0, bias_penalty: 5.6, factor_penalty: 1.3, initial_scale: 0.014}
    NFM: {learning_rate: 0.012, user_bias_penalty: 1.5, bias_penalty: 1.3, factor_penalty: 0.23, initial_scale: 0.11}
    AIN: {learning_rate: 0.0053, user_bias_penalty: 1.4, bias_penalty: 11.0, factor_penalty: 0.16, initial_scale: 0.012}
    CCANN_rand: {learning_rate: 0.016, factor_penalty: 0.14, initial_scale: 0.13}
    CCANN_rand-shuffled: {learning_rate: 0.004, factor_penalty: 0.11, initial_scale: 0.21}
provenance:
  tripadvisor-hotels: {trials: 20, data: b3c72dad8529b139, split: 119e9de6ef5d440a}
  tripadvisor-trips: {trials: 20, data: a60a593d7c004fc6, split: c17d868c145faf57}
  depaul-movies: {trials: 20, data: 1ba88635b5da2df4, split: 4a6f064f339ab071}
