"""Generated order lines in which each customer repeats three staples."""

import numpy as np
import pandas as pd


def generate_orders(customer_count=60, product_count=40, order_count=8):
    rng, rows = np.random.default_rng(0), []
    for customer in range(customer_count):
        staples = rng.choice(product_count, 3, replace=False)
        for order in range(order_count):
            time = pd.Timestamp("2026-01-01 10:15") + pd.Timedelta(days=7 * order + customer % 7)
            products = {*rng.choice(staples, 2), rng.integers(product_count)}
            rows += [(f"c{customer}", f"p{n}", rng.integers(1, 4), time) for n in sorted(products)]
    return pd.DataFrame(rows, columns=["customer", "product", "quantity", "time"])
