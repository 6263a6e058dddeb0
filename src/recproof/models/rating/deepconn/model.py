import numpy as np
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from recproof.models.base import FieldVectors, ModelContext
from recproof.models.layers.text_cnn import TextBatch, select_texts
from recproof.models.neural import NeuralModel, PaddedLoss
from recproof.models.rating.deepconn import Settings
from recproof.models.rating.deepconn.network import Network, TextTower
from recproof.models.rating.documents import Documents
from recproof.pretraining.corpus import Corpus, Texts, encode_texts
from recproof.pretraining.vectors import load_vectors
from recproof.tasks.rating import Queries, Ratings
from recproof.training.devices import to_device
from recproof.training.gradient import Batch

# A tower reads documents, or else ids.
type TowerInput = Texts | TextBatch | Batch
type RatingBatch = tuple[tuple[TowerInput, ...], NDArray[np.float32]]


class Model(NeuralModel[Network, Queries]):
    def __init__(self, settings: Settings, training: Ratings, model_context: ModelContext) -> None:
        vectors, mean = load_vectors(model_context.inputs["vectors"]), training.mean
        super().__init__(
            lambda: Network(settings, vectors, training.users, training.items, mean),
            settings,
            len(training),
            model_context,
        )
        self.training = training
        self.reads_target = settings.target_review != "neither"
        self.corpus = Corpus.load(model_context.inputs["corpus"])
        self.documents = [
            Documents(self.corpus, ids, count, training.time, settings.document_length)
            for ids, count in [(training.user, training.users), (training.item, training.items)]
        ]
        self.vocabulary_size = len(vectors)
        self.padded_loss = PaddedLoss(self.collate_padded, self.compute_loss)

    def get_input(
        self,
        side: int,
        ids: Batch,
        excluded_rows: Batch | None = None,
        prefixes: Texts | None = None,
    ) -> TowerInput:
        reads_text = isinstance(self.network.towers[side], TextTower)
        return (
            self.documents[side].join_reviews(ids, excluded_rows, prefixes) if reads_text else ids
        )

    def run_tower(self, side: int, inputs: TowerInput) -> Tensor:
        encoded: Tensor = self.network.towers[side](
            inputs
            if isinstance(inputs, Texts | TextBatch)
            else to_device(inputs, self.trainer.device)
        )
        return encoded

    def encode_ids(self, side: int, ids: Batch, prefixes: Texts | None = None) -> Tensor:
        return self.run_tower(side, self.get_input(side, ids, prefixes=prefixes))

    def collate_batch(self, rows: Batch) -> RatingBatch:
        # The target review comes first, so that `document_length` cannot truncate it.
        prefixes = select_texts(self.corpus, rows) if self.reads_target else None
        sides = enumerate([self.training.user, self.training.item])
        inputs = tuple(self.get_input(side, ids[rows], rows, prefixes) for side, ids in sides)
        return inputs, self.training.rating[rows].astype(np.float32)

    def collate_padded(self, rows: Batch) -> RatingBatch:
        def pad_input(inputs: TowerInput) -> TowerInput:
            if isinstance(inputs, Texts):
                return TextBatch.from_texts(inputs, self.vocabulary_size).pad()
            return inputs

        inputs, ratings = self.collate_batch(rows)
        return tuple(map(pad_input, inputs)), ratings

    def compute_loss(self, batch: RatingBatch) -> Tensor:
        inputs, ratings = batch
        x_u, y_i = map(self.run_tower, (0, 1), inputs)
        return F.mse_loss(self.network(x_u, y_i), to_device(ratings, self.trainer.device))

    def loss(self, rows: Batch) -> Tensor:
        return self.compute_loss(self.collate_batch(rows))

    def encode_queries(self, side: int, ids: Batch, leaked: Texts | None) -> Tensor:
        if leaked is not None:
            return self.trainer.run_inference(
                len(ids),
                lambda rows: self.encode_ids(side, ids[rows], prefixes=select_texts(leaked, rows)),
            )
        unique_ids, indices = np.unique(ids, return_inverse=True)
        encoded = self.trainer.run_inference(
            len(unique_ids), lambda rows: self.encode_ids(side, unique_ids[rows])
        )
        return encoded[self.trainer.to_tensor(indices)]

    def predict(self, queries: Queries) -> NDArray[np.floating]:
        leaked = (
            None
            if queries.leaked_text is None
            else encode_texts(queries.leaked_text, self.corpus.words, self.corpus.tokenizer_version)
        )
        x_u, y_i = (
            self.encode_queries(0, queries.user, leaked),
            self.encode_queries(1, queries.item, leaked),
        )
        return (
            self.trainer.run_inference(
                len(queries), lambda rows: self.network(x_u[rows], y_i[rows])
            )
            .cpu()
            .numpy()
        )

    def compute_vectors(self) -> FieldVectors:
        def encode_side(side: int, count: int) -> NDArray[np.floating]:
            ids = np.arange(count)
            encoded = self.trainer.run_inference(count, lambda r: self.encode_ids(side, ids[r]))
            return encoded.cpu().numpy()

        users, items = self.training.users, self.training.items
        return {"user": encode_side(0, users), "item": encode_side(1, items)}
