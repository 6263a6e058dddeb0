"""Each side's settings for the time to a validation score, and the trials that chose them.

A trial is 10 s of training on amazon-beauty, and its figure is the validation NDCG@10. The best is
used. Trials are shorter than the budget, so the longer run could favour other settings. Peers have
no dropout unless the table lists it, since it costs time and they see the data only a few times.

    Peer      Model     Batch  Rate   Loss, negatives             NDCG@10
    Cornac    GRU4Rec     128  0.1    logQ softmax, 512, dropout   0.046
                          256  0.2    the same                     0.040
                           64  0.05   the same                     0.032
                          512  0.05   logQ softmax, 2048           0.027
              SASRec      128  0.003  softmax, 1024                0.026
                          128  0.001  softmax, 1024                0.023
                          256  0.01   softmax, 2048                0.021
              BERT4Rec    128  0.003  softmax, 2048                0.022
                          128  0.001  softmax, 1024                0.012
                           64  0.003  masking, as `TransformerRec` 0.014
    RecTools  SASRec       64  0.002  softmax, 16                  0.015
                          128  0.005  softmax, 16                  0.013
                          128  0.01   softmax, 64 or 4             0.010, 0.009
                           32  0.005  full softmax                 0.003
              BERT4Rec    128  0.005  softmax, 16                  0.013
                           64  0.002  softmax, 8                   0.011
                           32  0.005  full softmax                 0.002
    RecBole   GRU4Rec     512  0.02   full softmax                 0.016
                          256  0.01   full softmax                 0.015
                          256  0.003  full softmax                 0.010
                          512  0.01   BPR                          0.007
              SASRec      128  0.003  full softmax                 0.010
                          128  0.001  full softmax                 0.008
                          256  0.01   full softmax                 0.005
                          128  0.002  BPR                          0.007
              BERT4Rec    128  0.003  BPR                          0.003
                          128  0.001  BPR                          0.002
                           64  0.003  full softmax                 0.002

RecBole was tried with the anomaly detection that it turns on, and is measured without it.
recproof had four to eight trials a model, of up to 20 s, on the rate, dropout, batch and negatives.
"""

# Peers pad to this length, and most histories are far shorter. The usual 50 would only slow them.
LENGTH = 20
RECPROOF_SETTINGS = {
    "bert4rec": {"learning_rate": 0.002, "dropout": 0, "negatives": 256},
    "sasrec": {"learning_rate": 0.003, "dropout": 0.1},
    "gru4rec": {"learning_rate": 0.003, "dropout": 0.25, "negatives": 512},
}

_CORNAC = {"batch_size": 128, "learning_rate": 0.003, "sample_alpha": 0, "dropout": 0.0}
_RECTOOLS = {"loss": "sampled_softmax", "n_negatives": 16, "dropout_rate": 0.0}
_RECBOLE = {
    "train_batch_size": 128,
    "learning_rate": 0.003,
    "hidden_dropout_prob": 0.0,
    "attn_dropout_prob": 0.0,
}
PEERS = {
    "bert4rec": {
        "rectools": _RECTOOLS | {"batch_size": 128, "lr": 0.005, "mask_prob": 0.4},
        "recbole": _RECBOLE | {"loss_type": "BPR", "mask_ratio": 0.4},
        "cornac": _CORNAC | {"n_sample": 2048},
    },
    "sasrec": {
        "rectools": _RECTOOLS | {"batch_size": 64, "lr": 0.002},
        "recbole": _RECBOLE,
        "cornac": _CORNAC | {"n_sample": 1024},
    },
    "gru4rec": {
        "recbole": {"train_batch_size": 512, "learning_rate": 0.02, "dropout_prob": 0.0},
        "cornac": {
            "batch_size": 128,
            "learning_rate": 0.1,
            "n_sample": 512,
            "logq": 1.0,
            "dropout_p_embed": 0.2,
            "dropout_p_hidden": 0.2,
        },
    },
}
