// What can be searched: data stores, and engines that join several.

import { COLLECTION, listAll } from "./api.js";

const idOf = (resource) => resource.name.split("/").pop();

export async function listTargets() {
  const [stores, engines] = await Promise.all([listAll("dataStores"), listAll("engines")]);
  const target = (resource, id, storeIds) => ({
    ...resource,
    id,
    label: resource.displayName || idOf(resource),
    servingConfig: `${resource.name}/servingConfigs/default_search`,
    stores: storeIds.map((own) => `${COLLECTION}/dataStores/${own}`),
  });
  return [
    ...stores.map((store) => ({ ...target(store, idOf(store), [idOf(store)]), isStore: true })),
    ...engines.map((engine) => target(engine, `engines/${idOf(engine)}`, engine.dataStoreIds ?? [])),
  ];
}

/** Undefined if there is no such one. */
export function targetOf(targets, id) {
  return id
    ? targets.find((own) => own.id === id)
    : (targets.find((own) => own.id === "default") ?? targets[0]);
}
