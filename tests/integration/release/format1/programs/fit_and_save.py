import pandas as pd

import recproof

ratings = pd.read_csv("ratings.csv")
model = recproof.fit(ratings, "pmf", settings={"factors": 10})
print(model.predict(ratings.head(3)))
print(model.recommend(["u1", "u2"], k=3))

model.save("pmf-model")
assert recproof.load("pmf-model").recommend("u1").equals(model.recommend("u1"))
print(recproof.load("shop", "pmn").explain("u1", "i7"))
