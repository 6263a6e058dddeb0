"""The small settings and the variants with which the contract tests train the bundled models."""

from recproof.models.click_settings import ClickSettings
from recproof.models.list_settings import ListSettings
from recproof.models.registry import get_settings_class, list_model_modules
from recproof.models.sequence_settings import NextItemSettings
from recproof.testing import ModelCase

# A subclass gets those of the values for which it has a field.
SETTINGS_BY_BASE_CLASS = {
    ClickSettings: {
        "size": 8,
        "hidden": [32],
        "learning_rate": 0.01,
        "initial_scale": 0.3,
        "epochs": 6,
        "word_size": 8,
        "entity_size": 8,
        "filters": 8,
        "windows": 2,
        "graph_epochs": 10,
    },
    NextItemSettings: {
        "size": 32,
        "layers": 1,
        "learning_rate": 0.005,
        "epochs": 8,
        "patience": 3,
        "pool": 10,
    },
}
SETTINGS_BY_MODEL = {
    "deepconn": {
        "word_size": 16,
        "kernels": 16,
        "factors": 8,
        "document_length": 300,
        "learning_rate": 0.01,
        "epochs": 10,
    },
    "cdl": {"hidden": 16, "factors": 8, "epochs": 8, "user_penalty": 3, "item_penalty": 3},
    "convmf": {"word_size": 16, "kernels": 8, "hidden": 16, "user_penalty": 3, "item_penalty": 3},
    "ccann": {"size": 16, "learning_rate": 0.005},
    "multvae": {"hidden": 32, "size": 16, "learning_rate": 0.01, "epochs": 12},
    "lightgcn": {"size": 16, "batch_size": 512, "epochs": 8},
    **{model: {"learning_rate": 0.005} for model in ("fm", "nfm", "ain")},
}
VARIANTS = {
    "ccann": {"rand": {"start": "random"}, "shuffled": {"shuffle_contexts": True}},
    "deepconn": {
        "user": {"item_tower": "id"},
        "item": {"user_tower": "id"},
        "tfidf": {"word_vectors": "tfidf"},
        "random": {"word_vectors": "random", "train_words": True},
        "dp": {"head": "dot"},
        "training": {"target_review": "training"},
    },
    "din": {"mean": {"mean_rating": True}},
    "dkn": {
        "plain": {"entities": False, "context": False, "attention": False, "balance": True},
        "unmapped": {"mapping": "none", "graph": "transr"},
    },
    "dssm": {"titles": {"reads": "trigrams", "entities": True}},
    "widedeep": {"titles": {"reads": "words", "entities": True, "clicks_only": True}},
    "pmn": {"2": {"behaviour": False}, "3": {"usual_level": False}},
    "bert4rec": {"sampled": {"softmax": "sampled", "negatives": 32}},
    "sasrec": {"short": {"length": 3}},
    "sdiv": {"sampled": {"softmax": "sampled", "negatives": 16}},
    "cities": {
        "gru": {"backbone": "gru4rec"},
        "fresh": {"interpreter": "fresh", "epochs": 2},
        "neighbours": {"new_vectors": "neighbours", "few_shot": False, "targets": "all"},
    },
}
# The two constant predictors have exact tests of their own.
MIN_EFFECTS = {"mean": -0.01, "alwaysclick": 0.49, "pop": 3, "spop": 3, "fomc": 3, "buyagain": 3}
# The items of one of its clusters tie.
MIN_EFFECTS["sdiv"] = 5


def get_small_settings(model):
    settings_class = get_settings_class(model)
    return {
        name: value
        for base, values in SETTINGS_BY_BASE_CLASS.items()
        for name, value in values.items()
        if issubclass(settings_class, base) and name in settings_class.model_fields
    } | SETTINGS_BY_MODEL.get(model, {})


def create_case(model, variant="", **overrides):
    settings = get_small_settings(model) | (VARIANTS[model][variant] if variant else {}) | overrides
    bases = get_settings_class(model)(**settings).get_bases().values()
    base_settings = {base: get_small_settings(base) for base in bases}
    return ModelCase(model, settings, variant, base_settings, MIN_EFFECTS.get(model))


def list_cases():
    """Return a case for each model, task and variant. A model needs no line in this file."""
    return [
        create_case(model, variant)
        for model in list_model_modules()
        for variant in ("", *VARIANTS.get(model, ()))
    ] + [
        create_case(model, served_task="next_item")
        for model in list_model_modules()
        if issubclass(get_settings_class(model), ListSettings)
    ]
