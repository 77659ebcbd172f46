"""How much work each store has waiting."""

from contextlib import suppress

from citewell.app.data_stores import list_data_stores
from citewell.app.installation import Installation
from citewell.app.status import index_lag
from citewell.traffic.metrics import Backlogs
from citewell_indexer.errors import CitewellError
from citewell_indexer.store import vectors


def measure_backlogs(installation: Installation) -> Backlogs:
    embedding, index = {}, {}
    for store in list_data_stores(installation):
        with suppress(CitewellError):  # It was deleted meanwhile, or its engine is down.
            with installation.database.read() as connection:
                embeds = store.space or installation.models.roles.embedder
                embedding[store.id] = vectors.backlog(connection, store) if embeds else 0
            index[store.id] = index_lag(installation, store)
    return Backlogs(embedding, index)
