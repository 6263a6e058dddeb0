import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from recproof.training import row_adam
from recproof.training.gradient import Trainer
from recproof.training.optimizer import Optimizer
from recproof.training.settings import OptimizerSettings


def train_table(create_step, sparse):
    torch.manual_seed(0)
    table = torch.randn(9, 4, requires_grad=True)
    step = create_step(table)
    for _ in range(20):
        step(F.embedding(torch.randint(9, (5,)), table, sparse=sparse).T.sub(1).square().mean())
    return table


def use_optimizer(**settings):
    return lambda table: (
        Optimizer([table], OptimizerSettings(learning_rate=0.1, **settings)).take_step
    )


def use_torch_optimizer(optimizer_class, **settings):
    def create_step(table):
        optimiser = optimizer_class([table], lr=0.1, **settings)
        return lambda loss: (optimiser.zero_grad(), loss.backward(), optimiser.step())

    return create_step


@pytest.mark.parametrize(
    ("actual", "expected", "sparse"),
    [
        (
            use_optimizer(weight_decay=0.1),
            use_torch_optimizer(torch.optim.Adam, weight_decay=0.1),
            False,
        ),
        (
            use_optimizer(optimiser="rmsprop"),
            use_torch_optimizer(torch.optim.RMSprop, alpha=0.9),
            False,
        ),
        (use_optimizer(), use_torch_optimizer(torch.optim.SparseAdam), True),
    ],
)
def test_steps_equal_torchs_optimisers(actual, expected, sparse):
    torch.testing.assert_close(train_table(actual, sparse), train_table(expected, sparse))


def test_the_form_for_a_gpu_equals_the_cpus(monkeypatch):
    on_cpu = train_table(use_optimizer(weight_decay=0.1), sparse=True)
    monkeypatch.setattr(row_adam, "step_with_numba", row_adam.step_with_torch)
    torch.testing.assert_close(train_table(use_optimizer(weight_decay=0.1), sparse=True), on_cpu)


def test_subnormal_numbers_count_as_zero_within_an_epoch_and_not_after_it():
    trainer = Trainer(
        lambda: torch.nn.Linear(1, 1), OptimizerSettings(), np.random.default_rng(0), "cpu"
    )
    tiny = torch.tensor(1e-37)

    def compute_loss(_):
        return 0 * trainer.network.weight.sum() + tiny / 1000 * 1e38

    assert trainer.run_epoch(1, compute_loss) == 0
    assert compute_loss(None).item() == pytest.approx(0.01, rel=1e-3)


@pytest.mark.slow
def test_steps_do_not_import_torchs_compiler():
    script = """
import sys, torch
from recproof.training.optimizer import Optimizer, OptimizerSettings
weight = torch.ones(2, requires_grad=True)
for name in ("adam", "rmsprop"):
    Optimizer([weight], OptimizerSettings(optimiser=name)).take_step(weight.sum())
assert "torch._dynamo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
