"""Language identification with py3langid."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.batches import BATCH_ROWS

# A prefix is enough to identify the language.
PREFIX_LENGTH = 400
# Shorter texts are not classified, since "no comment" would be classified as Italian.
MIN_BYTES = 20
# Minimum probability of the requested language, relative to the most probable one.
MIN_ODDS = 0.2


def is_in_language(texts: pa.ChunkedArray, language: str) -> NDArray[np.bool_]:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    if language not in identifier.labels:
        raise RecproofError(
            f"language: {format_unknown_name('language code', language, identifier.labels)}"
        )

    def matches_language(text: str) -> bool:
        if len(text.encode()) < MIN_BYTES:
            return True
        best_language, best_probability = identifier.classify(text)
        return bool(
            best_language == language
            or dict(identifier.rank(text))[language] >= MIN_ODDS * best_probability
        )

    prefixes = pc.utf8_slice_codeunits(texts, 0, PREFIX_LENGTH)
    batches = (
        prefixes.slice(start, BATCH_ROWS).to_pylist() for start in range(0, len(texts), BATCH_ROWS)
    )
    return np.array([matches_language(text) for batch in batches for text in batch], bool)
