"""Each model as it is usually written: torch's own layers on padded tensors that stay on the GPU.

These forms have our sizes, batches and negatives, torch's defaults (TF32 in cuDNN, no determinism)
and a fused Adam. They are timed, not scored.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from recproof.models.layers.factorization_machine import FactorizationMachine


def pad_lists(values: np.ndarray, offsets: np.ndarray) -> Tensor:
    """One row for each list, with values shifted by 1 so that 0 is padding."""
    lengths = np.diff(offsets)
    grid = np.zeros((len(lengths), lengths.max()), np.int64)
    grid[np.arange(grid.shape[1]) < lengths[:, None]] = values + 1
    return torch.from_numpy(grid)


class SequenceModel(nn.Module):
    def __init__(self, name: str, model: Any) -> None:
        super().__init__()
        self.name, self.settings = name, model.settings
        size, dropout = self.settings.size, self.settings.dropout
        self.sequences = nn.Buffer(pad_lists(*model.windows.joined()))
        self.mask_id = model.training.known + 1
        self.items = nn.Embedding(self.mask_id + 1, size, padding_idx=0)
        self.input = nn.Sequential(nn.LayerNorm(size), nn.Dropout(dropout))
        if name == "gru4rec":
            self.gru = nn.GRU(size, size, batch_first=True)
            self.output = nn.Sequential(
                nn.Dropout(dropout), nn.Linear(size, size), nn.LayerNorm(size)
            )
        else:
            self.positions = nn.Parameter(torch.randn(self.settings.length + 1, size))
            layer = nn.TransformerEncoderLayer(
                size, self.settings.heads, 4 * size, dropout, "gelu", batch_first=True
            )
            self.transformer = nn.TransformerEncoder(layer, self.settings.layers)

    def forward(self, rows: Tensor) -> Tensor:
        items = self.sequences[rows % len(self.sequences)]
        if self.name == "bert4rec":
            is_target = (torch.rand_like(items.float()) < self.settings.masking) & (items > 0)
            inputs, targets = items.masked_fill(is_target, self.mask_id), items
        else:
            inputs, targets, is_target = items[:, :-1], items[:, 1:], items[:, 1:] > 0
        states = self.encode(inputs)[is_target]
        negatives = torch.randint_like(rows[:1].repeat(self.settings.negatives), 1, self.mask_id)
        positive_logits = (states * self.items(targets[is_target])).sum(1, keepdim=True)
        logits = torch.cat([positive_logits, states @ self.items(negatives).T], 1)
        return F.cross_entropy(logits, rows.new_zeros(len(logits)))

    def encode(self, inputs: Tensor) -> Tensor:
        x, length = self.items(inputs), inputs.shape[1]
        if self.name == "gru4rec":
            return self.output(self.gru(self.input(x))[0])
        x = self.input(x + self.positions[:length])
        if self.name == "bert4rec":
            return self.transformer(x, src_key_padding_mask=inputs == 0)
        mask = nn.Transformer.generate_square_subsequent_mask(length, x.device)
        return self.transformer(x, mask, is_causal=True)


class DeepCoNN(nn.Module):
    """Its documents are joined once, so it does no work to leave out the target review."""

    def __init__(self, name: str, model: Any) -> None:
        super().__init__()
        settings, training = model.settings, model.training
        self.ratings = nn.Buffer(torch.tensor(training.rating).float())
        self.words = nn.Embedding(model.vocabulary_size + 1, settings.word_size)
        self.words.requires_grad_(settings.train_words)
        self.towers = nn.ModuleList()
        for documents, ids in zip(model.documents, [training.user, training.item], strict=True):
            tower, texts = nn.Module(), documents.join_reviews(np.arange(ids.max() + 1))
            tower.ids = nn.Buffer(torch.tensor(ids))
            tower.documents = nn.Buffer(pad_lists(texts.tokens, texts.offsets))
            tower.conv = nn.Conv1d(settings.word_size, settings.kernels, settings.window)
            tower.dense = nn.Linear(settings.kernels, settings.factors)
            self.towers.append(tower)
        self.dropout = nn.Dropout(settings.dropout)
        self.fm = FactorizationMachine(2 * settings.factors, settings.fm_rank, training.mean)

    def forward(self, rows: Tensor) -> Tensor:
        features = []
        for tower in self.towers:
            words = self.words(tower.documents[tower.ids[rows]])
            features.append(tower.dense(tower.conv(words.mT).max(2).values.relu()).relu())
        return F.mse_loss(self.fm(self.dropout(torch.cat(features, 1))), self.ratings[rows])


class DKN(nn.Module):
    def __init__(self, name: str, model: Any) -> None:
        super().__init__()
        settings, network = model.settings, model.network
        samples = model.training_samples(np.arange(len(model.training)))
        titles = pad_lists(network.titles.tokens, network.titles.offsets)
        self.titles = nn.Buffer(F.pad(titles, (0, 0, 1, 0)))
        candidates = torch.tensor(samples.items[samples.candidate] + 1)[:, None]
        histories = pad_lists(samples.items[samples.history], samples.offsets)
        self.items = nn.Buffer(torch.cat([candidates, histories], 1))
        self.labels = nn.Buffer(torch.tensor(model.training.label).float())
        self.knowledge = nn.Buffer(F.pad(network.knowledge, (0, 0, 0, 0, 1, 0)))
        size, width = settings.word_size, network.size
        self.words = nn.Embedding(network.symbols + 1, size, padding_idx=0)
        self.mapping = nn.Linear(settings.entity_size, size)
        self.convs = nn.ModuleList(
            nn.Conv1d(3 * size, settings.filters, n + 1) for n in range(settings.windows)
        )
        self.attention, self.output = (
            nn.Sequential(nn.Linear(2 * width, hidden), nn.ReLU(), nn.Linear(hidden, 1))
            for hidden in (settings.attention_size, settings.hidden[0])
        )

    def forward(self, rows: Tensor) -> Tensor:
        items = self.items[rows]
        symbols = self.titles[items.flatten()]
        mapped = self.mapping(self.knowledge[symbols]).tanh().flatten(2)
        channels = torch.cat([self.words(symbols), mapped], 2).mT
        e = torch.cat([conv(channels).max(2).values.relu() for conv in self.convs], 1)
        candidates, clicks = e.view(*items.shape, -1).tensor_split([1], 1)
        scores = self.attention(torch.cat([candidates.expand_as(clicks), clicks], 2))
        weights = scores.masked_fill(items[:, 1:, None] == 0, -1e9).softmax(1)
        logits = self.output(torch.cat([(weights * clicks).sum(1), candidates[:, 0]], 1))
        return F.binary_cross_entropy_with_logits(logits[:, 0], self.labels[rows])


class MultVAE(nn.Module):
    """The whole binary matrix is dense, on the GPU."""

    def __init__(self, name: str, model: Any) -> None:
        super().__init__()
        self.settings = settings = model.settings
        self.matrix = nn.Buffer(torch.tensor(model.matrix.toarray() > 0).float())
        item_count, hidden, size = self.matrix.shape[1], settings.hidden, settings.size
        self.encoder, self.decoder = (
            nn.Sequential(nn.Linear(inputs, hidden), nn.Tanh(), nn.Linear(hidden, outputs))
            for inputs, outputs in ((item_count, 2 * size), (size, item_count))
        )

    def forward(self, rows: Tensor) -> Tensor:
        x = self.matrix[rows]
        mu, log_variance = self.encoder(F.dropout(F.normalize(x), self.settings.dropout)).chunk(
            2, 1
        )
        logits = self.decoder(mu + torch.randn_like(mu) * (log_variance / 2).exp())
        kl = (mu.square() + log_variance.exp() - log_variance - 1).sum(1) / 2
        return (self.settings.beta * kl - (logits.log_softmax(1) * x).sum(1)).mean()


class LightGCN(nn.Module):
    """Its negatives are not checked against the user's items."""

    def __init__(self, name: str, model: Any) -> None:
        super().__init__()
        self.settings, self.user_count, network = model.settings, model.user_count, model.network
        lengths = network.offsets.diff(append=torch.tensor([len(network.neighbors)]))
        edges = torch.stack([torch.repeat_interleave(lengths), network.neighbors])
        adjacency = torch.sparse_coo_tensor(
            edges, network.edge_weights, (len(lengths),) * 2, check_invariants=True
        )
        self.adjacency = nn.Buffer(adjacency.coalesce())
        self.users = nn.Buffer(model.pairs // model.item_count)
        self.items = nn.Buffer(model.pairs % model.item_count + model.user_count)
        self.vectors = nn.Parameter(network.E0.detach().clone())

    def forward(self, rows: Tensor) -> Tensor:
        layers = [self.vectors]
        for _ in range(self.settings.layers):
            layers.append(torch.sparse.mm(self.adjacency, layers[-1]))
        negatives = torch.randint_like(rows, self.user_count, len(self.vectors))
        nodes = torch.stack([self.users[rows], self.items[rows], negatives])
        users, items, others = torch.stack(layers).mean(0)[nodes]
        penalty = self.settings.penalty * self.vectors[nodes].square().sum() / 2 / len(rows)
        return F.softplus((users * (others - items)).sum(1)).mean() + penalty


NETWORKS = {"deepconn": DeepCoNN, "dkn": DKN, "multvae": MultVAE, "lightgcn": LightGCN}


@dataclass
class PlainTrainer:
    network: nn.Module
    optimiser: torch.optim.Optimizer
    example_count: int
    batch_size: int
    device: str

    @classmethod
    def from_run(cls, name: str, run: Any, device: str) -> "PlainTrainer":
        model = run.model
        model.settings = run.settings
        network = NETWORKS.get(name, SequenceModel)(name, model)
        weights = [weight for weight in network.to(device).parameters() if weight.requires_grad]
        if run.settings.optimiser == "rmsprop":
            optimiser: torch.optim.Optimizer = torch.optim.RMSprop(weights, 1e-3)
        else:
            optimiser = torch.optim.Adam(weights, 1e-3, fused=True)
        return cls(network, optimiser, model.example_count, run.settings.batch_size, device)

    def train_epoch(self) -> float:
        total = torch.zeros((), device=self.device)
        for rows in torch.randperm(self.example_count, device=self.device).split(self.batch_size):
            self.optimiser.zero_grad()
            loss = self.network(rows)
            loss.backward()
            self.optimiser.step()
            total += loss.detach()
        return total.item()
