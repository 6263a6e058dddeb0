"""The outputs that release 1 recorded, and that later releases must reproduce."""

EXPLAINABLE_MODELS = ("deepconn", "ccann", "pmn", "dkn", "cities")


def compute_outputs(model, model_name, ratings):
    """Return a dictionary of columns for each public method of `model`."""
    outputs = {
        "predict": {"score": model.predict(ratings[::23]).tolist()},
        "recommend": model.recommend(["u1", "u2", "unknown"], k=3).to_dict("list"),
        "recommend_history": model.recommend(history={"i7": 5, "i9": 4}, k=3).to_dict("list"),
    }
    if model_name in EXPLAINABLE_MODELS:
        outputs["explain"] = model.explain("u1", "i7").to_dict("list")
    return outputs
