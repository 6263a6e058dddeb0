title: DKN
paper: >-
  Wang, Zhang, Xie and Guo, "DKN: Deep Knowledge-Aware Network for News Recommendation", WWW 2018.
task: click
seeds: 9

method:
  - >-
    A data set with a test file keeps it, and the newest tenth of its other rows (a random tenth,
    if it has no times) is for validation. Otherwise each user's baskets are split by time, 80/10/10,
    and a click is a rating above the user's training mean.
  - >-
    A history holds the user's 30 newest earlier clicks, held-out ones too. It never holds the
    candidate, or anything from its basket, which is the user's events with the same timestamp.
  - >-
    The vocabulary and word2vec come from the titles that have training rows. The graph is that of
    all titles' entities, and holds no click.
  - Each model stops on validation AUC. F1 counts a chance of a half or more as a click.
departures:
  - >-
    The paper's Bing News log and Satori graph were never released, so no measured number is on the
    paper's data. Its ± is the largest deviation, and is left out here.
  - >-
    The paper omits these, so they are our choices: one ReLU layer in H and in G, the history's
    length, the optimiser's settings and the graph models' settings. Word vectors are trained on,
    and entity vectors stay fixed. One mapping serves entities and contexts. Of the graph models'
    corrupted triples, 15% take their wrong end from another triple of the same relation.
  - >-
    The authors' code is not followed. It has dot products in place of H and G, and puts most
    clicked candidates into their own histories.
  - >-
    The paper does not say how a baseline reads a history. Here it is the mean over its titles.
    LibFM has 16 factors and is trained with Adam, where the paper's setting, read literally, has
    none. DSSM adds the mean entity vector to its first layer. DMF's item column leaves out the
    row's own user. DeepWide and DeepFM are the PMN study's models, on TF-IDF.
  - >-
    Entity vectors train without the held-out triples. Entity and context vectors are then each
    centred, and scaled to the word vectors' length. In a RecBole set, every word of a title has the
    item's own entity. The Bing logs give no places, so an entity takes the words that its name has.
  - &on-mind >-
    MIND has TransE vectors and no triples, so on it DKN has no contexts. Networks train on
    class-balanced epochs there, and are tested on all rows, so F1 is not comparable with the paper's.
  - ItemMean and AlwaysClick are not in the paper.

protocols:
  paper: {order: time, validation: 0.1, test: 0.1}

# All networks have one batch size, so that it explains no difference.
models:
  dkn: &batch {batch_size: 256}
  kpcnn: *batch
  libfm: &short {history: 30}
  dssm: *short
  widedeep: *short
  deepfm: *short
  youtubenet: {history: 30, hidden: [200, 100]}
  dmf: *short

rows:
  AlwaysClick: {model: alwaysclick}
  ItemMean: {model: itemmean}
  LibFM: {model: libfm, settings: {reads: words, clicks_only: true, entities: true}}
  LibFM(-): {model: libfm, settings: {reads: words, clicks_only: true, entities: false}}
  KPCNN: {model: kpcnn, settings: {entities: true}}
  KPCNN(-): {model: kpcnn, settings: {entities: false}}
  DSSM: {model: dssm, settings: {reads: trigrams, clicks_only: true, entities: true}}
  DSSM(-): {model: dssm, settings: {reads: trigrams, clicks_only: true, entities: false}}
  DeepWide: {model: widedeep, settings: {reads: words, clicks_only: true, entities: true}}
  DeepWide(-): {model: widedeep, settings: {reads: words, clicks_only: true, entities: false}}
  DeepFM: {model: deepfm, settings: {reads: words, clicks_only: true, entities: true}}
  DeepFM(-): {model: deepfm, settings: {reads: words, clicks_only: true, entities: false}}
  YouTubeNet: {model: youtubenet, settings: {reads: words, clicks_only: true, entities: true}}
  YouTubeNet(-): {model: youtubenet, settings: {reads: words, clicks_only: true, entities: false}}
  DMF: {model: dmf}
  DKN: {model: dkn}
  Entity and context: {model: dkn, settings: {entities: true, context: true}}
  Entity only: {model: dkn, settings: {entities: true, context: false}}
  Context only: {model: dkn, settings: {entities: false, context: true}}
  No knowledge: {model: dkn, settings: {entities: false, context: false}}
  TransE: {model: dkn, settings: {graph: transe}}
  TransH: {model: dkn, settings: {graph: transh}}
  TransR: {model: dkn, settings: {graph: transr}}
  TransD: {model: dkn, settings: {graph: transd}}
  Non-linear mapping: {model: dkn, settings: {mapping: tanh}}
  Linear mapping: {model: dkn, settings: {mapping: linear}}
  No mapping: {model: dkn, settings: {mapping: none}}
  With attention: {model: dkn, settings: {attention: true}}
  Without attention: {model: dkn, settings: {attention: false}}
  k=20: {model: dkn, settings: {entity_size: 20}}
  k=50: {model: dkn, settings: {entity_size: 50}}
  k=100: {model: dkn, settings: {entity_size: 100}}
  k=200: {model: dkn, settings: {entity_size: 200}}
  Windows 1: {model: dkn, settings: {windows: 1}}
  Windows 1-2: {model: dkn, settings: {windows: 2}}
  Windows 1-3: {model: dkn, settings: {windows: 3}}
  Windows 1-4: {model: dkn, settings: {windows: 4}}
  Windows 1-5: {model: dkn, settings: {windows: 5}}

outputs:
  verdicts: {kind: verdicts, title: The paper's claims}
  statistics:
    kind: knowledge
    title: Data (the paper's Table 1 and Figure 6)
    rows: [DKN]
    max_seeds: 1
    note: >-
      No set says when an item was published, so days count from its first click. Our words include
      stop words, and our neighbours are the distinct ones of mentioned entities. The paper's do not.
    published:
      Bing News:
        {Users: 141487, Titles: 535145, Labelled rows: 1025192, Entities: 336350, Relations: 4668, Triples: 7145776, Words per title: 7.9, Entities per title: 3.7, Neighbours per entity: 42.5}
  graph-models:
    kind: graph_scores
    title: The graph models on held-out triples (not in the paper)
    rows: [TransE, TransH, TransR, TransD]
  comparison:
    kind: comparison
    title: DKN against the baselines (the paper's Table 2)
    metrics: [f1, auc]
    rows: &all [AlwaysClick, ItemMean, LibFM, LibFM(-), KPCNN, KPCNN(-), DSSM, DSSM(-), DeepWide, DeepWide(-), DeepFM, DeepFM(-), YouTubeNet, YouTubeNet(-), DMF, DKN]
    published:
      Bing News, F1:
        {DKN: 0.689, LibFM: 0.618, LibFM(-): 0.611, KPCNN: 0.670, KPCNN(-): 0.658, DSSM: 0.667, DSSM(-): 0.661, DeepWide: 0.660, DeepWide(-): 0.637, DeepFM: 0.638, DeepFM(-): 0.640, YouTubeNet: 0.655, YouTubeNet(-): 0.651, DMF: 0.572}
      Bing News, AUC:
        {DKN: 0.659, LibFM: 0.597, LibFM(-): 0.589, KPCNN: 0.642, KPCNN(-): 0.631, DSSM: 0.636, DSSM(-): 0.632, DeepWide: 0.633, DeepWide(-): 0.615, DeepFM: 0.612, DeepFM(-): 0.611, YouTubeNet: 0.630, YouTubeNet(-): 0.621, DMF: 0.553}
  variants:
    kind: comparison
    title: DKN's variants (the paper's Table 3)
    metrics: [f1, auc]
    rows: [Entity and context, Entity only, Context only, No knowledge, TransE, TransH, TransR, TransD, Non-linear mapping, Linear mapping, No mapping, With attention, Without attention]
    published:
      Bing News, F1:
        {Entity and context: 0.688, Entity only: 0.672, Context only: 0.665, No knowledge: 0.661, TransE: 0.676, TransH: 0.673, TransR: 0.679, TransD: 0.688, Non-linear mapping: 0.690, Linear mapping: 0.671, No mapping: 0.667, With attention: 0.687, Without attention: 0.670}
      Bing News, AUC:
        {Entity and context: 0.657, Entity only: 0.648, Context only: 0.642, No knowledge: 0.635, TransE: 0.650, TransH: 0.647, TransR: 0.651, TransD: 0.658, Non-linear mapping: 0.661, Linear mapping: 0.649, No mapping: 0.637, With attention: 0.657, Without attention: 0.648}
  days:
    kind: by_day
    title: AUC by day (the paper's Figure 7)
    metrics: [auc]
    rows: [DKN, KPCNN, DSSM, DeepWide, DeepFM]
    note: The published values were taken from the paper's plot.
    published:
      Bing News, DKN: {1: 0.654, 2: 0.648, 3: 0.659, 4: 0.663, 5: 0.658, 6: 0.664, 7: 0.662, 8: 0.654, 9: 0.651, 10: 0.657}
      Bing News, KPCNN: {1: 0.648, 2: 0.645, 3: 0.654, 4: 0.647, 5: 0.641, 6: 0.637, 7: 0.632, 8: 0.641, 9: 0.643, 10: 0.642}
      Bing News, DSSM: {1: 0.637, 2: 0.643, 3: 0.638, 4: 0.622, 5: 0.650, 6: 0.637, 7: 0.630, 8: 0.636, 9: 0.641, 10: 0.647}
      Bing News, DeepWide: {1: 0.630, 2: 0.634, 3: 0.626, 4: 0.634, 5: 0.635, 6: 0.631, 7: 0.636, 8: 0.629, 9: 0.632, 10: 0.634}
      Bing News, DeepFM: {1: 0.617, 2: 0.611, 3: 0.623, 4: 0.614, 5: 0.605, 6: 0.616, 7: 0.599, 8: 0.611, 9: 0.627, 10: 0.620}
  attention:
    kind: heat_maps
    title: Attention without and with the graph (the paper's Table 4 and Figure 8)
    rows: [No knowledge, DKN]
    max_seeds: 1
  sizes:
    kind: score_sweep
    title: The sizes of word and entity vectors (the paper's Figure 9a)
    metrics: [auc]
    rows: [k=20, k=50, k=100, k=200]
    setting: word_size
    axis: Word size d
    values: [20, 50, 100, 200]
    max_seeds: 1
    note: The published values were measured on the paper's plot.
    published:
      Bing News, k=20: {20: 0.625, 50: 0.633, 100: 0.659, 200: 0.647}
      Bing News, k=50: {20: 0.629, 50: 0.646, 100: 0.648, 200: 0.645}
      Bing News, k=100: {20: 0.634, 50: 0.649, 100: 0.662, 200: 0.650}
      Bing News, k=200: {20: 0.631, 50: 0.640, 100: 0.655, 200: 0.651}
  filters:
    kind: score_sweep
    title: Windows and filters (the paper's Figure 9b)
    metrics: [auc]
    rows: [Windows 1, Windows 1-2, Windows 1-3, Windows 1-4, Windows 1-5]
    setting: filters
    axis: Filters of each width
    values: [20, 50, 100, 200]
    max_seeds: 1
    note: The published values were measured on the paper's plot.
    published:
      Bing News, Windows 1: {20: 0.633, 50: 0.644, 100: 0.649, 200: 0.647}
      Bing News, Windows 1-2: {20: 0.637, 50: 0.645, 100: 0.654, 200: 0.653}
      Bing News, Windows 1-3: {20: 0.647, 50: 0.651, 100: 0.659, 200: 0.654}
      Bing News, Windows 1-4: {20: 0.647, 50: 0.649, 100: 0.660, 200: 0.656}
      Bing News, Windows 1-5: {20: 0.646, 50: 0.653, 100: 0.660, 200: 0.647}
  curves: {kind: curves, title: Learning curves (not in the paper), of: comparison}
  cost: {kind: cost, title: Accuracy against training time (not in the paper), of: comparison}

claims:
  beats-libfm: &claim {text: DKN beats LibFM, output: comparison, better: DKN, worse: LibFM, metric: auc}
  beats-kpcnn: {<<: *claim, text: DKN beats KPCNN, worse: KPCNN}
  beats-dssm: {<<: *claim, text: DKN beats DSSM, worse: DSSM}
  beats-deepwide: {<<: *claim, text: DKN beats DeepWide, worse: DeepWide}
  beats-deepfm: {<<: *claim, text: DKN beats DeepFM, worse: DeepFM}
  beats-youtubenet: {<<: *claim, text: DKN beats YouTubeNet, worse: YouTubeNet}
  beats-dmf: {<<: *claim, text: DKN beats DMF, worse: DMF}
  entities-help-libfm: {<<: *claim, text: Entities help LibFM, better: LibFM, worse: LibFM(-)}
  entities-help-kpcnn: {<<: *claim, text: Entities help KPCNN, better: KPCNN, worse: KPCNN(-)}
  entities-help-dssm: {<<: *claim, text: Entities help DSSM, better: DSSM, worse: DSSM(-)}
  entities-help-deepwide: {<<: *claim, text: Entities help DeepWide, better: DeepWide, worse: DeepWide(-)}
  entities-help-youtubenet: {<<: *claim, text: Entities help YouTubeNet, better: YouTubeNet, worse: YouTubeNet(-)}
  knowledge-helps: &variant {text: Knowledge helps, output: variants, better: Entity and context, worse: No knowledge, metric: auc}
  entities-help: {<<: *variant, text: Entities help, better: Entity only}
  contexts-alone-help: {<<: *variant, text: Contexts alone help, better: Context only}
  context-helps: {<<: *variant, text: Contexts add to entities, worse: Entity only}
  transd-beats-transe: {<<: *variant, text: TransD beats TransE, better: TransD, worse: TransE}
  transd-beats-transh: {<<: *variant, text: TransD beats TransH, better: TransD, worse: TransH}
  transd-beats-transr: {<<: *variant, text: TransD beats TransR, better: TransD, worse: TransR}
  mapping-helps: {<<: *variant, text: A non-linear mapping beats none, better: Non-linear mapping, worse: No mapping}
  non-linear-helps: {<<: *variant, text: A non-linear mapping beats a linear one, better: Non-linear mapping, worse: Linear mapping}
  attention-helps: {<<: *variant, text: Attention helps, better: With attention, worse: Without attention}

headlines:
  - text: DKN beats all its baselines
    claims: [beats-libfm, beats-kpcnn, beats-dssm, beats-deepwide, beats-deepfm, beats-youtubenet, beats-dmf]

# A suite's section overrides everything above.
suites:
  demo:
    datasets: [synthetic-bing, synthetic-mind]
    seeds: 3
    models:
      kpcnn: &titles {train_words: false, word_size: 16, entity_size: 16, filters: 32, windows: 2, hidden: [64], learning_rate: 0.006, epochs: 20, patience: 8}
      dkn: {<<: *titles, attention_size: 16}
      libfm: &bags {size: 8, entity_size: 16, learning_rate: 0.01, epochs: 8}
      widedeep: *bags
      deepfm: *bags
      youtubenet: *bags
      dssm: *bags
      dmf: {size: 8, epochs: 3}
    dataset_models:
      # MIND has vectors and no triples, so DKN has no contexts there.
      synthetic-mind: &mind
        dkn: {graph: given, context: false, balance: true}
        kpcnn: &given {graph: given, balance: true}
        libfm: *given
        dssm: *given
        widedeep: *given
        deepfm: *given
        youtubenet: *given
        dmf: {balance: true}
    outputs:
      graph-models: &bing {datasets: [synthetic-bing]}
      variants: *bing
      days: {datasets: [synthetic-mind]}
      sizes: {<<: *bing, values: [20], models: &brief {dkn: {epochs: 5}}}
      filters: {<<: *bing, values: [20], models: *brief}
      impressions: &impressions
        kind: comparison
        title: Scores within each impression (not in the paper)
        metrics: [impression-auc, mrr, ndcg@5, ndcg@10]
        rows: *all
        datasets: [synthetic-mind]
        note: *on-mind
  public:
    datasets: [bing-sample, ml-100k]
    outputs:
      comparison:
        note: &small >-
          The 462 test rows of bing-sample (458 without repeats) cannot rank these models: an AUC
          there has a standard error of about 0.03, which the seeds do not show. No test title of
          bing-sample has a training click, so DMF and ItemMean know nothing of the candidate there.
      variants: {note: *small}
      verdicts: {note: *small}
      days: {datasets: [ml-100k]}
      sizes: &sweep
        datasets: [bing-sample]
        note: >-
          The published values were measured on the paper's plot. On the 462 test rows of
          bing-sample, an AUC has a standard error of about 0.03.
      filters: *sweep
  paper:
    datasets: [bing-whole-graph, mind-small, mind-large]
    dataset_models: {mind-small: *mind, mind-large: *mind}
    outputs:
      graph-models: &whole {datasets: [bing-whole-graph]}
      comparison: &caveats
        note: >-
          The 462 test rows of the Bing sample cannot rank these models. On MIND, DKN has no contexts,
          and networks train on class-balanced epochs, so F1 is not comparable with the paper's.
      variants: {<<: *caveats, datasets: [bing-whole-graph, mind-small]}
      days: {<<: *caveats, datasets: [mind-small, mind-large]}
      sizes: {<<: [*whole, *caveats]}
      filters: {<<: *caveats, datasets: [mind-small]}
      verdicts: *caveats
      impressions: {<<: *impressions, datasets: [mind-small, mind-large]}
