"""Makes engines, controls and schemas through Google's client."""

import json

from tests.helpers.harness import LOCATION

COLLECTION = f"{LOCATION}/collections/default_collection"


def create_engine(vertex, *stores):
    ids = [store.rpartition("/")[2] for store in stores]
    engine = {"display_name": "All", "data_store_ids": ids, "solution_type": "SOLUTION_TYPE_SEARCH"}
    client = vertex.client(vertex.api.EngineServiceClient)
    return client.create_engine(parent=COLLECTION, engine=engine, engine_id=f"of-{ids[0]}").result().name


def add_control(vertex, owner, kind, action, *, active=True, id=None, **fields):
    control = {
        "display_name": kind,
        "solution_type": "SOLUTION_TYPE_SEARCH",
        f"{kind}_action": action,
        **fields,
    }
    made = vertex.client(vertex.api.ControlServiceClient).create_control(
        parent=owner, control=control, control_id=id or kind
    )
    if active:
        list_controls(vertex, owner, kind, id or kind)
    return made


def list_controls(vertex, owner, kind, *ids):
    config = {"name": f"{owner}/servingConfigs/default_search", f"{kind}_control_ids": ids}
    return vertex.client(vertex.api.ServingConfigServiceClient).update_serving_config(
        serving_config=config, update_mask={"paths": [f"{kind}_control_ids"]}
    )


def update_schema(schemas, store, properties, **options):
    text = json.dumps({"type": "object", "properties": properties, **options})
    return schemas.update_schema(
        {"schema": {"name": f"{store}/schemas/default_schema", "json_schema": text}}
    ).result()
