from recproof.core.errors import RecproofError as RecproofError
from recproof.serving.fitting import fit as fit
from recproof.serving.loading import load as load
from recproof.serving.trained import Trained as Trained
from recproof.serving.vectors import load_vectors as load_vectors
