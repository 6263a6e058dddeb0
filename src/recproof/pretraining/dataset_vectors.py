"""Select the data set's precomputed vectors for the entities that titles mention."""

from pathlib import Path

import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import VECTORS
from recproof.pretraining.context import Context
from recproof.pretraining.graph_coverage import check_link_coverage
from recproof.pretraining.knowledge_settings import DatasetVectors
from recproof.pretraining.linking import Links
from recproof.pretraining.vectors import save_vectors


def fit_step(settings: DatasetVectors, context: Context, output_directory: Path) -> None:
    vector_table = context.read_graph(VECTORS)
    mentioned = Links.load(context.inputs["links"]).entities
    if vector_table is None:
        raise RecproofError("the data set has no file of entity `vectors`")
    check_link_coverage(
        context, vector_table["entity"].combine_chunks(), "pretrained entity vector"
    )
    rows = pc.index_in(mentioned, vector_table["entity"]).fill_null(-1).to_numpy()
    vectors = (
        vector_table["vector"].combine_chunks().flatten().to_numpy().reshape(len(vector_table), -1)
    )
    save_vectors(vectors[rows], output_directory, rows >= 0)
