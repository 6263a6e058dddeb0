title: CITIES
paper: >-
  Jang, Lee, Cho and Chung, "CITIES: Contextual Inference of Tail-item Embeddings for Sequential
  Recommendation", ICDM 2020.
task: next_item
tune: main-50
seeds: 9

method:
  - >-
    A user's items with one timestamp are a basket, and are not each other's history or context.
    Each item of a user's last basket is a test target, and each of the one before it a validation
    target. A user with fewer than three baskets only trains.
  - >-
    A target is ranked among 99 negatives drawn by training popularity (paper), among 99 uniform
    ones (uniform), and among all items (full). No item of the history or of the target's basket is
    a negative. All models get the same negatives, and a tie counts as if it fell at random.
  - >-
    Under full ranking, a target that repeats an item of the history is a miss. Under the sampled
    protocols it is a candidate like any target, as in published work. That favours a model that
    repeats the history, such as S-POP. Of the public sets only yelp has repeats, in 7% of its targets.
  - >-
    Popularity, the head and the tail, and CITIES' contexts come from training rows. An item
    without one is in the tail.
  - >-
    A backbone stops on validation NDCG under full ranking. It trains once a seed, and every
    Reranking, Shift, LogPop and CITIES row starts from that run. CITIES stops on its error for
    held-out head items.
  - >-
    Negatives drawn by popularity reward any shift of the scores towards rare items. Two controls,
    which are not in the paper, show how much: Shift adds a constant to each tail item's score, and
    LogPop subtracts a multiple of log popularity. They, Reranking and CITIES are tuned on the
    validation NDCG of all targets among those negatives. Rows that end in -full are tuned under full
    ranking, as the backbones and S-Div are. Every search uses the main table's split and 50% tail.
  - >-
    AUC within the tail is the fraction of a tail target's uniform negatives from the tail that it
    outranks. A constant shift of the tail cannot change it.
departures:
  - >-
    Only the paper's abstract could be had. The method and the published values follow a published
    review of it. The authors' code differs from that review, and is not followed.
  - >-
    The protocol of the published table is inferred from its numbers: about 100 negatives by
    popularity, a 50% tail, and an MRR that is not cut. The review speaks of an 80% tail, so both
    are given.
  - >-
    Published work orders a basket arbitrarily, which can raise scores and is not followed. yelp and
    amazon-beauty come without times, so they keep the order that S3-Rec gave them, baskets included.
  - >-
    The backbones' sizes and losses were not recovered. All three use a softmax over items, and no
    dropout on attention weights. SASRec is not in the paper. In the public suite the softmax is
    sampled.
  - >-
    The pretrained encoder stays frozen while it interprets contexts. An item's vector is inferred
    from at most 32 of its contexts. The aggregator trains at a constant learning rate.
  - >-
    Reranking is a reconstruction. It orders a backbone's best candidates, under each protocol, from
    the least popular. The pool is tuned from 20 on, since one of 10 cannot change HR@10. S-Div's
    content is the items' attributes, a label lists at most three clusters, and each tail item has
    its cluster's score.
  - The margin of no harm to the head, 0.01 in HR@10, is ours. The paper's largest change there is 0.006.
  - The new-item table and the ablation are our own design. The paper's were not recovered.

protocols:
  paper: {order: last, negatives: 99}
  new-items: {order: last, negatives: 99, new_items: 0.1}

models:
  reranking: &control {tuned_for: paper}
  shift: *control
  cities: *control

rows:
  POP: {model: pop}
  S-POP: {model: spop}
  FOMC: {model: fomc}
  BERT4Rec: {model: bert4rec}
  BERT4Rec-Reranking: {model: reranking, settings: {backbone: bert4rec}}
  BERT4Rec-Shift: {model: shift, settings: {backbone: bert4rec, popularity_penalty: 0}}
  BERT4Rec-LogPop: {model: shift, settings: {backbone: bert4rec, tail_shift: 0}}
  BERT4Rec-CITIES: {model: cities, settings: {backbone: bert4rec}}
  GRU4Rec: {model: gru4rec}
  GRU4Rec-Reranking: {model: reranking, settings: {backbone: gru4rec}}
  GRU4Rec-Shift: {model: shift, settings: {backbone: gru4rec, popularity_penalty: 0}}
  GRU4Rec-LogPop: {model: shift, settings: {backbone: gru4rec, tail_shift: 0}}
  BERT4Rec-Shift-full: {model: shift, settings: {backbone: bert4rec, popularity_penalty: 0, tuned_for: full}}
  BERT4Rec-LogPop-full: {model: shift, settings: {backbone: bert4rec, tail_shift: 0, tuned_for: full}}
  GRU4Rec-Shift-full: {model: shift, settings: {backbone: gru4rec, popularity_penalty: 0, tuned_for: full}}
  GRU4Rec-LogPop-full: {model: shift, settings: {backbone: gru4rec, tail_shift: 0, tuned_for: full}}
  S-Div: {model: sdiv}
  GRU4Rec-CITIES: {model: cities, settings: {backbone: gru4rec}}
  SASRec: {model: sasrec}
  SASRec-CITIES: {model: cities, settings: {backbone: sasrec}}
  Random vector: {model: cities, settings: {backbone: bert4rec, new_vectors: random}}
  Mean of neighbours: {model: cities, settings: {backbone: bert4rec, new_vectors: neighbours}}
  Fresh interpreter: {model: cities, settings: {backbone: bert4rec, interpreter: fresh}}
  All contexts: {model: cities, settings: {backbone: bert4rec, few_shot: false}}
  All items as targets: {model: cities, settings: {backbone: bert4rec, targets: all}}

outputs:
  verdicts: {kind: verdicts, title: The paper's claims}
  statistics:
    kind: statistics
    title: Data
    lines: [Users, Items, Events, Events per user, Events per item]
  long-tail:
    kind: long_tail
    title: The long tail
  main: &main
    kind: ranking
    title: CITIES against the baselines, with an 80% tail
    metrics: [hr@5, hr@10, ndcg@10, mrr]
    candidates: [paper]
    models: {cities: {tail: 0.8}, sdiv: {tail: 0.8}, shift: {tail: 0.8}}
    rows: [POP, S-POP, FOMC, BERT4Rec, BERT4Rec-Reranking, BERT4Rec-Shift, BERT4Rec-LogPop, BERT4Rec-CITIES, GRU4Rec, GRU4Rec-Reranking, GRU4Rec-Shift, GRU4Rec-LogPop, S-Div, GRU4Rec-CITIES, SASRec, SASRec-CITIES]
  main-50: &half
    <<: *main
    title: CITIES against the baselines, with a 50% tail (the paper's main table)
    targets: [head-50, tail-50, all]
    models: &tail-50 {cities: {tail: 0.5}, sdiv: {tail: 0.5}, shift: {tail: 0.5}}
    note: The paper's values are in the next two tables.
  published-yelp:
    kind: published
    title: The paper's main table, Yelp
    published:
      Yelp, head, HR@5:
        {POP: 0.0589, S-POP: 0.0992, FOMC: 0.1296, BERT4Rec: 0.5422, BERT4Rec-Reranking: 0.2352, BERT4Rec-CITIES: 0.5411, GRU4Rec: 0.4167, GRU4Rec-Reranking: 0.1793, S-Div: 0.4097, GRU4Rec-CITIES: 0.4206}
      Yelp, head, HR@10:
        {POP: 0.1163, S-POP: 0.1542, FOMC: 0.1424, BERT4Rec: 0.7055, BERT4Rec-Reranking: 0.2532, BERT4Rec-CITIES: 0.7043, GRU4Rec: 0.5808, GRU4Rec-Reranking: 0.2120, S-Div: 0.5732, GRU4Rec-CITIES: 0.5868}
      Yelp, head, MRR:
        {POP: 0.0589, S-POP: 0.0994, FOMC: 0.1087, BERT4Rec: 0.3696, BERT4Rec-Reranking: 0.2476, BERT4Rec-CITIES: 0.3682, GRU4Rec: 0.2809, GRU4Rec-Reranking: 0.1847, GRU4Rec-CITIES: 0.2830}
      Yelp, tail, HR@5:
        {POP: 0.0000, S-POP: 0.0286, FOMC: 0.0101, BERT4Rec: 0.1550, BERT4Rec-Reranking: 0.0851, BERT4Rec-CITIES: 0.3163, GRU4Rec: 0.0359, GRU4Rec-Reranking: 0.0486, S-Div: 0.0278, GRU4Rec-CITIES: 0.2618}
      Yelp, tail, HR@10:
        {POP: 0.0000, S-POP: 0.0286, FOMC: 0.0102, BERT4Rec: 0.2463, BERT4Rec-Reranking: 0.1473, BERT4Rec-CITIES: 0.4460, GRU4Rec: 0.1002, GRU4Rec-Reranking: 0.1103, S-Div: 0.0589, GRU4Rec-CITIES: 0.3805}
      Yelp, tail, MRR:
        {POP: 0.0106, S-POP: 0.0361, FOMC: 0.0199, BERT4Rec: 0.1087, BERT4Rec-Reranking: 0.0826, BERT4Rec-CITIES: 0.2059, GRU4Rec: 0.0466, GRU4Rec-Reranking: 0.0517, GRU4Rec-CITIES: 0.1659}
      Yelp, all, HR@5:
        {POP: 0.0512, S-POP: 0.0896, FOMC: 0.1140, BERT4Rec: 0.4917, BERT4Rec-Reranking: 0.2157, BERT4Rec-CITIES: 0.5117, GRU4Rec: 0.3670, GRU4Rec-Reranking: 0.1623, S-Div: 0.3598, GRU4Rec-CITIES: 0.3997}
      Yelp, all, HR@10:
        {POP: 0.1011, S-POP: 0.1374, FOMC: 0.1251, BERT4Rec: 0.6456, BERT4Rec-Reranking: 0.2395, BERT4Rec-CITIES: 0.6706, GRU4Rec: 0.5180, GRU4Rec-Reranking: 0.1988, S-Div: 0.5061, GRU4Rec-CITIES: 0.5598}
      Yelp, all, MRR:
        {POP: 0.0526, S-POP: 0.0912, FOMC: 0.0971, BERT4Rec: 0.3356, BERT4Rec-Reranking: 0.2262, BERT4Rec-CITIES: 0.3470, GRU4Rec: 0.2503, GRU4Rec-Reranking: 0.1674, GRU4Rec-CITIES: 0.2677}
  published-movies:
    kind: published
    title: The paper's main table, Movies&TV
    note: BERT4Rec-CITIES' values for all targets do not agree with its own head and tail values.
    published:
      Movies&TV, head, HR@5:
        {POP: 0.0595, S-POP: 0.0633, FOMC: 0.1618, BERT4Rec: 0.3155, BERT4Rec-Reranking: 0.1907, BERT4Rec-CITIES: 0.3173, GRU4Rec: 0.2182, GRU4Rec-Reranking: 0.1466, S-Div: 0.1899, GRU4Rec-CITIES: 0.2201}
      Movies&TV, head, HR@10:
        {POP: 0.1152, S-POP: 0.1187, FOMC: 0.1981, BERT4Rec: 0.4289, BERT4Rec-Reranking: 0.2333, BERT4Rec-CITIES: 0.4304, GRU4Rec: 0.3094, GRU4Rec-Reranking: 0.1952, S-Div: 0.2818, GRU4Rec-CITIES: 0.3120}
      Movies&TV, head, MRR:
        {POP: 0.0586, S-POP: 0.0624, FOMC: 0.1345, BERT4Rec: 0.2452, BERT4Rec-Reranking: 0.1940, BERT4Rec-CITIES: 0.2464, GRU4Rec: 0.1781, GRU4Rec-Reranking: 0.1487, GRU4Rec-CITIES: 0.1794}
      Movies&TV, tail, HR@5:
        {POP: 0.0000, S-POP: 0.0020, FOMC: 0.0136, BERT4Rec: 0.0611, BERT4Rec-Reranking: 0.0473, BERT4Rec-CITIES: 0.1112, GRU4Rec: 0.0052, GRU4Rec-Reranking: 0.0060, S-Div: 0.0165, GRU4Rec-CITIES: 0.0414}
      Movies&TV, tail, HR@10:
        {POP: 0.0000, S-POP: 0.0020, FOMC: 0.0137, BERT4Rec: 0.0799, BERT4Rec-Reranking: 0.0653, BERT4Rec-CITIES: 0.1534, GRU4Rec: 0.0089, GRU4Rec-Reranking: 0.0133, S-Div: 0.0224, GRU4Rec-CITIES: 0.0569}
      Movies&TV, tail, MRR:
        {POP: 0.0103, S-POP: 0.0123, FOMC: 0.0233, BERT4Rec: 0.0614, BERT4Rec-Reranking: 0.0571, BERT4Rec-CITIES: 0.0760, GRU4Rec: 0.0164, GRU4Rec-Reranking: 0.0174, GRU4Rec-CITIES: 0.0444}
      Movies&TV, all, HR@5:
        {POP: 0.0547, S-POP: 0.0584, FOMC: 0.1500, BERT4Rec: 0.2951, BERT4Rec-Reranking: 0.1791, BERT4Rec-CITIES: 0.2985, GRU4Rec: 0.2011, GRU4Rec-Reranking: 0.1354, S-Div: 0.1760, GRU4Rec-CITIES: 0.2057}
      Movies&TV, all, HR@10:
        {POP: 0.1059, S-POP: 0.1094, FOMC: 0.1833, BERT4Rec: 0.4009, BERT4Rec-Reranking: 0.2197, BERT4Rec-CITIES: 0.4047, GRU4Rec: 0.2853, GRU4Rec-Reranking: 0.1806, S-Div: 0.2610, GRU4Rec-CITIES: 0.2915}
      Movies&TV, all, MRR:
        {POP: 0.0547, S-POP: 0.0584, FOMC: 0.1256, BERT4Rec: 0.2304, BERT4Rec-Reranking: 0.1830, BERT4Rec-CITIES: 0.2327, GRU4Rec: 0.1652, GRU4Rec-Reranking: 0.1382, GRU4Rec-CITIES: 0.1686}
  protocols:
    <<: *main
    title: The three protocols side by side, with an 80% tail
    metrics: [hr@10, coverage@10]
    candidates: [paper, uniform, full]
  controls:
    kind: ranking
    title: CITIES against shifted backbones, with a 50% tail (not in the paper)
    metrics: [hr@10]
    candidates: [paper, full]
    targets: [head-50, tail-50, all]
    models: *tail-50
    rows: [BERT4Rec, BERT4Rec-Shift, BERT4Rec-LogPop, BERT4Rec-Shift-full, BERT4Rec-LogPop-full, BERT4Rec-CITIES, GRU4Rec, GRU4Rec-Shift, GRU4Rec-LogPop, GRU4Rec-Shift-full, GRU4Rec-LogPop-full, GRU4Rec-CITIES]
    note: The rows that end in -full are tuned for full ranking, and the other controls for negatives by popularity.
  within-tail:
    kind: ranking
    title: The order within a 50% tail (not in the paper)
    metrics: [tail-auc]
    candidates: [uniform]
    targets: [tail-50]
    models: *tail-50
    rows: [BERT4Rec, BERT4Rec-LogPop, BERT4Rec-CITIES, GRU4Rec, GRU4Rec-LogPop, GRU4Rec-CITIES]
  changes: &changes
    kind: ranking
    title: What CITIES changes, with an 80% tail
    metrics: [hr@10]
    candidates: [paper, uniform, full]
    models: {cities: {tail: 0.8}}
    rows: [BERT4Rec, BERT4Rec-CITIES, GRU4Rec, GRU4Rec-CITIES, SASRec, SASRec-CITIES]
    gains: {BERT4Rec-CITIES: BERT4Rec, GRU4Rec-CITIES: GRU4Rec, SASRec-CITIES: SASRec}
  changes-50:
    <<: *changes
    title: What CITIES changes, with a 50% tail
    targets: [head-50, tail-50, all]
    models: {cities: {tail: 0.5}}
  tail-threshold:
    kind: score_sweep
    title: The share of items in the tail
    metrics: [hr@10]
    candidates: [paper, full]
    rows: [BERT4Rec-CITIES, GRU4Rec-CITIES]
    setting: tail
    axis: Share of items in the tail
    values: [0.5, 0.7, 0.8, 0.9]
    max_seeds: 1
    note: The published values were read off the paper's plot.
    published:
      Yelp, BERT4Rec-CITIES: {0.5: .671, 0.7: .687, 0.8: .702, 0.9: .710}
      Yelp, GRU4Rec-CITIES: {0.5: .560, 0.7: .578, 0.8: .594, 0.9: .618}
      Movies&TV, BERT4Rec-CITIES: {0.5: .405, 0.7: .405, 0.8: .407, 0.9: .408}
      Movies&TV, GRU4Rec-CITIES: {0.5: .292, 0.7: .299, 0.8: .302, 0.9: .292}
  contexts:
    kind: score_sweep
    title: The number of contexts in a training step
    metrics: [hr@10]
    candidates: [paper, full]
    slice: tail
    rows: [BERT4Rec-CITIES, GRU4Rec-CITIES]
    models: {cities: {tail: 0.8}}
    setting: contexts
    axis: Contexts
    values: [1, 2, 3, 4, 5, 6]
    max_seeds: 1
    note: >-
      The published values were read off the paper's plot, which may instead group tail items by how
      many contexts they have.
    published:
      Yelp, BERT4Rec-CITIES: {1: .37, 2: .445, 3: .46, 4: .475, 5: .48, 6: .49}
      Yelp, GRU4Rec-CITIES: {1: .34, 2: .39, 3: .40, 4: .41, 5: .42, 6: .42}
      Movies&TV, BERT4Rec-CITIES: {1: .10, 2: .16, 3: .175, 4: .235, 5: .22}
      Movies&TV, GRU4Rec-CITIES: {1: .04, 2: .06, 3: .07, 4: .085, 5: .075}
  new-items:
    kind: ranking
    title: New items, with a 50% tail (our own design)
    protocol: new-items
    metrics: [hr@10]
    candidates: [paper, uniform, full]
    targets: [new, all]
    models: *tail-50
    rows: [BERT4Rec, BERT4Rec-Shift, BERT4Rec-LogPop, Random vector, Mean of neighbours, BERT4Rec-CITIES]
    note: >-
      A random tenth of the items is withheld from all training. They then get vectors from their
      withheld rows, which hold no validation or test event. The last three rows differ only in that.
  ablation:
    kind: ranking
    title: CITIES' parts, on BERT4Rec (our own design)
    metrics: [hr@10]
    candidates: [paper, uniform, full]
    models: {cities: {tail: 0.8}}
    rows: [BERT4Rec, BERT4Rec-CITIES, Fresh interpreter, All contexts, All items as targets]
  curves: {kind: curves, title: Learning curves (not in the paper), of: main-50}
  cost: {kind: cost, title: Accuracy against training time (not in the paper), of: main-50}

claims:
  lifts-tail-bert4rec: &claim
    {text: "CITIES lifts BERT4Rec's tail (50% tail, negatives by popularity)", output: main-50, better: BERT4Rec-CITIES, worse: BERT4Rec, metric: hr@10, slice: tail-50, candidates: paper}
  lifts-all-bert4rec: &all {<<: *claim, text: "CITIES lifts BERT4Rec overall (50% tail, negatives by popularity)", slice: all}
  keeps-head-bert4rec: {<<: *claim, text: "CITIES does not hurt BERT4Rec's head (50% tail, negatives by popularity)", slice: head-50, margin: 0.01}
  beats-reranking: {<<: *all, text: "CITIES beats Reranking on BERT4Rec overall (50% tail, negatives by popularity)", worse: BERT4Rec-Reranking}
  lifts-tail-gru4rec: &gru {<<: *claim, text: "CITIES lifts GRU4Rec's tail (50% tail, negatives by popularity)", better: GRU4Rec-CITIES, worse: GRU4Rec}
  lifts-all-gru4rec: &gru-all {<<: *gru, text: "CITIES lifts GRU4Rec overall (50% tail, negatives by popularity)", slice: all}
  keeps-head-gru4rec: {<<: *gru, text: "CITIES does not hurt GRU4Rec's head (50% tail, negatives by popularity)", slice: head-50, margin: 0.01}
  beats-sdiv: {<<: *gru, text: "CITIES beats S-Div on the tail (50% tail, negatives by popularity)", worse: S-Div}
  beats-reranking-gru4rec: {<<: *gru-all, text: "CITIES beats Reranking on GRU4Rec overall (50% tail, negatives by popularity)", worse: GRU4Rec-Reranking}
  beats-pop: {<<: *all, text: "CITIES beats POP overall (50% tail, negatives by popularity)", worse: POP}
  beats-spop: {<<: *all, text: "CITIES beats S-POP overall (50% tail, negatives by popularity)", worse: S-POP}
  beats-fomc: {<<: *all, text: "CITIES beats FOMC overall (50% tail, negatives by popularity)", worse: FOMC}
  beats-shift-bert4rec: {<<: *all, text: "CITIES beats Shift on BERT4Rec overall (50% tail, negatives by popularity)", worse: BERT4Rec-Shift}
  beats-logpop-bert4rec: {<<: *all, text: "CITIES beats LogPop on BERT4Rec overall (50% tail, negatives by popularity)", worse: BERT4Rec-LogPop}
  beats-shift-gru4rec: {<<: *gru-all, text: "CITIES beats Shift on GRU4Rec overall (50% tail, negatives by popularity)", worse: GRU4Rec-Shift}
  beats-logpop-gru4rec: {<<: *gru-all, text: "CITIES beats LogPop on GRU4Rec overall (50% tail, negatives by popularity)", worse: GRU4Rec-LogPop}
  orders-tail-bert4rec: &within
    {<<: *claim, text: "CITIES orders BERT4Rec's tail better (50% tail, uniform negatives from it)", output: within-tail, metric: tail-auc, candidates: uniform}
  orders-tail-gru4rec: {<<: *within, text: "CITIES orders GRU4Rec's tail better (50% tail, uniform negatives from it)", better: GRU4Rec-CITIES, worse: GRU4Rec}
  lifts-tail-bert4rec-full: {<<: *claim, text: "CITIES lifts BERT4Rec's tail (50% tail, full ranking)", output: controls, candidates: full}
  lifts-all-bert4rec-full: {<<: *all, text: "CITIES lifts BERT4Rec overall (50% tail, full ranking)", output: controls, candidates: full}
  lifts-tail-gru4rec-full: {<<: *gru, text: "CITIES lifts GRU4Rec's tail (50% tail, full ranking)", output: controls, candidates: full}
  lifts-all-gru4rec-full: {<<: *gru-all, text: "CITIES lifts GRU4Rec overall (50% tail, full ranking)", output: controls, candidates: full}
  beats-controls-bert4rec-full:
    {<<: *all, text: "CITIES beats the best shift of BERT4Rec overall (50% tail, full ranking)", output: controls, candidates: full, worse: [BERT4Rec, BERT4Rec-Shift-full, BERT4Rec-LogPop-full]}
  beats-controls-gru4rec-full:
    {<<: *gru-all, text: "CITIES beats the best shift of GRU4Rec overall (50% tail, full ranking)", output: controls, candidates: full, worse: [GRU4Rec, GRU4Rec-Shift-full, GRU4Rec-LogPop-full]}
  serves-new-items: &new
    {<<: *claim, text: "Inferred vectors beat the neighbours' mean for new items (50% tail, negatives by popularity)", output: new-items, worse: Mean of neighbours, slice: new}
  new-items-beat-shift: {<<: *new, text: "Inferred vectors beat Shift for new items (50% tail, negatives by popularity)", worse: BERT4Rec-Shift}
  new-items-beat-logpop: {<<: *new, text: "Inferred vectors beat LogPop for new items (50% tail, negatives by popularity)", worse: BERT4Rec-LogPop}
  pretraining-helps: &part
    {<<: *claim, text: "The backbone's frozen encoder beats one trained anew, on the tail (80% tail, negatives by popularity)", output: ablation, worse: Fresh interpreter, slice: tail}
  few-shot-helps: {<<: *part, text: "Training on few contexts helps the tail (80% tail, negatives by popularity)", worse: All contexts}
  head-targets-help: {<<: *part, text: "Training on head items alone helps the tail (80% tail, negatives by popularity)", worse: All items as targets}

headlines:
  - text: CITIES lifts the tail and the overall score, without hurting the head
    claims: [lifts-tail-bert4rec, lifts-all-bert4rec, keeps-head-bert4rec, lifts-tail-gru4rec, lifts-all-gru4rec, keeps-head-gru4rec]
  - text: CITIES beats a tuned shift of the backbone's scores (our control)
    claims: [beats-shift-bert4rec, beats-logpop-bert4rec, beats-shift-gru4rec, beats-logpop-gru4rec]

# A suite's section overrides everything above.
suites:
  demo:
    datasets: [synthetic-sequences, synthetic-events]
    seeds: 3
    models:
      gru4rec: &quick {size: 32, learning_rate: 0.005, epochs: 10, patience: 2}
      sdiv: *quick
      sasrec: {<<: *quick, layers: 1}
      bert4rec: {<<: *quick, layers: 1, epochs: 20, patience: 5}
      cities: {layers: 1, learning_rate: 0.005, epochs: 20, patience: 3}
      reranking: {pool: 20}
    outputs:
      tail-threshold: {datasets: [synthetic-sequences], values: [0.5, 0.8]}
      contexts: {datasets: [synthetic-sequences], values: [1, 5]}
      controls: {datasets: [synthetic-sequences]}
      main: &brief {datasets: [synthetic-sequences], max_seeds: 1}
      protocols: *brief
      changes: *brief
      new-items: *brief
      ablation: *brief
  public:
    datasets: [yelp, amazon-music, amazon-beauty]
    # The paper's settings were not recovered, so tuning starts from ours.
    models:
      gru4rec: &sampled {softmax: sampled, dropout: 0.4}
      sdiv: *sampled
      sasrec: &averaged {<<: *sampled, negatives: 256, average_weights: true}
      bert4rec: {<<: *averaged, learning_rate: 0.003}
    outputs:
      main: &two {datasets: [yelp, amazon-music]}
      main-50: *two
      protocols: *two
      controls: *two
      within-tail: *two
      changes: *two
      changes-50: *two
      tail-threshold: *two
      contexts: *two
      new-items: *two
      ablation: *two
      backbones:
        kind: ranking
        title: The backbones against published ones
        metrics: [hr@10, ndcg@10]
        candidates: [uniform, full]
        targets: [all]
        rows: [GRU4Rec, BERT4Rec]
        datasets: [yelp, amazon-beauty]
        max_seeds: 1
        note: >-
          Here the paper is S3-Rec (Zhou et al., CIKM 2020), and its data is these very files. As in
          that paper, each item is a basket of its own.
        published:
          uniform, HR@10:
            {"yelp: GRU4Rec": .7265, "yelp: BERT4Rec": .7597, "amazon-beauty: GRU4Rec": .4106, "amazon-beauty: BERT4Rec": .4739}
          full, HR@10:
            {"yelp: GRU4Rec": .0263, "yelp: BERT4Rec": .0090, "amazon-beauty: GRU4Rec": .0283, "amazon-beauty: BERT4Rec": .0347}
  paper:
    datasets: [yelp-visits, amazon-movies]
