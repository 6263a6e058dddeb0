title: PMN
paper: >-
  "An Attention-Based User Preference Matching Network for Recommender System", IEEE Access 2020.
task: click
seeds: 9

method:
  - >-
    A user's events with one timestamp are a basket, and are not each other's history. Each user's
    baskets are split by time, 80/10/10.
  - A label is 1 if the rating is above the mean of its user's training ratings.
  - >-
    A row's history is its user's 50 newest earlier events with their ratings, held-out ones too.
    What was watched but not rated stands in histories, and is never a row to predict.
  - Each model stops on validation AUC, and is tested at its best epoch.
  - Per-user AUC is the plain mean over the users whose test rows have both labels.
departures:
  - >-
    The paper could not be had. The model, the label and the list of tables follow a published
    review of it, and no published score is shown, because none was recovered.
  - >-
    These are reconstructed: the attention's scoring network (DIN's, with one ReLU layer and a
    softmax), one vector for each rating value, the baselines' inputs, PNN's kind of product, all
    sizes, the split and the metrics.
  - >-
    Wide&Deep, PNN and DeepFM read the candidate's fields, their means over the history, and the
    mean of the history's rating vectors. No model has a vector for the user.
  - >-
    ItemMean and DIN+mean are not in the paper. DIN+mean is DIN with one more input, the mean of the
    ratings in the history. It shows whether a gain needs attention over the ratings.

protocols:
  paper: {order: time, validation: 0.1, test: 0.1}

rows:
  ItemMean: {model: itemmean}
  Wide&Deep: {model: widedeep}
  PNN: {model: pnn}
  DeepFM: {model: deepfm}
  DIN: {model: din}
  DIN+mean: {model: din, settings: {mean_rating: true}}
  PMN: {model: pmn}
  PMN-1: {model: pmn, settings: {behaviour: true, preference: false, usual_level: false}}
  PMN-2: {model: pmn, settings: {behaviour: false, preference: true, usual_level: true}}
  PMN-Ef: {model: pmn, settings: {behaviour: false, preference: true, usual_level: false}}
  PMN-3: {model: pmn, settings: {behaviour: true, preference: true, usual_level: false}}
  PMN-4: {model: pmn, settings: {behaviour: true, preference: true, usual_level: true}}

outputs:
  verdicts: {kind: verdicts, title: The paper's claims}
  statistics:
    kind: statistics
    title: Data
    lines: [Users, Items, Events, Ratings, Ratings per user, Ratings per item]
    note: &iptv The paper's third data set, IPTV, is private, so nothing can be measured on it.
    published:
      MovieLens-1M: {Users: 6040, Items: 3900, Ratings: 1000209}
      Anime: {Users: 67041, Items: 12294}
  comparison:
    kind: comparison
    title: PMN against the baselines
    metrics: [auc, user-auc, logloss]
    rows: [ItemMean, Wide&Deep, PNN, DeepFM, DIN, DIN+mean, PMN]
    note: *iptv
  ablation:
    kind: comparison
    title: PMN's parts
    metrics: [auc, user-auc, logloss]
    rows: [PMN-1, PMN-Ef, PMN-2, PMN-3, PMN-4, DIN+mean]
    note: >-
      Beside the candidate, PMN-1 reads Eh, and so is DIN. PMN-2 reads Ef, Eaf and Ef - Eaf. PMN-3
      reads Eh and Ef. PMN-4 reads all four, and so is PMN. PMN-Ef, which is not in the paper, reads
      Ef alone.
  case-study:
    kind: case_study
    title: PMN's attention for a likely and an unlikely candidate
    rows: [PMN]
    max_seeds: 1
  curves: {kind: curves, title: Learning curves (not in the paper), of: comparison}
  cost: {kind: cost, title: Accuracy against training time (not in the paper), of: comparison}

claims:
  beats-widedeep: {text: PMN beats Wide&Deep, output: comparison, better: PMN, worse: Wide&Deep, metric: auc}
  beats-pnn: {text: PMN beats PNN, output: comparison, better: PMN, worse: PNN, metric: auc}
  beats-deepfm: {text: PMN beats DeepFM, output: comparison, better: PMN, worse: DeepFM, metric: auc}
  beats-din: {text: PMN beats DIN, output: comparison, better: PMN, worse: DIN, metric: auc}
  attention-over-ratings-helps:
    {text: "Attention over ratings beats their mean (PMN-3, DIN+mean)", output: ablation, better: PMN-3, worse: DIN+mean, metric: auc}
  ratings-help: {text: Ratings in the history help, output: ablation, better: PMN-3, worse: PMN-1, metric: auc}
  ratings-beat-items: {text: "The history's ratings beat its items (PMN-Ef, PMN-1)", output: ablation, better: PMN-Ef, worse: PMN-1, metric: auc}
  both-beat-ratings: {text: "Its items add to its ratings (PMN-4, PMN-2)", output: ablation, better: PMN-4, worse: PMN-2, metric: auc}
  usual-level-helps: {text: "The user's usual rating helps (PMN-4, PMN-3)", output: ablation, better: PMN-4, worse: PMN-3, metric: auc}

headlines:
  - text: PMN beats all its baselines
    claims: [beats-widedeep, beats-pnn, beats-deepfm, beats-din]

# A suite's section overrides everything above.
suites:
  demo:
    datasets: [synthetic-films, synthetic-anime]
    seeds: 3
    models:
      pmn: &quick {size: 8, hidden: [32], learning_rate: 0.01, initial_scale: 0.3, epochs: 12, patience: 3}
      din: *quick
      widedeep: *quick
      pnn: *quick
      deepfm: *quick
  public:
    datasets: [ml-100k, anime]
  paper:
    datasets: [ml-1m, kaggle-anime]
