import pandas as pd

for seed in (0, 1):
    train, test = (pd.read_csv(f"splits/seed-{seed}/{part}.csv") for part in ("train", "test"))
    means = test["item"].map(train.groupby("item")["rating"].mean())
    test["prediction"] = means.fillna(train["rating"].mean())
    test[["row", "prediction"]].to_csv(f"mine-{seed}.csv", index=False)
