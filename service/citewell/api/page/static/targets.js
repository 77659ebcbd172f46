// What can be searched: data stores, and engines that join several.

import { COLLECTION, listAll } from "./api.js";

let listed; // As JSON.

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
  const targets = [
    ...stores.map((store) => ({ ...target(store, idOf(store), [idOf(store)]), isStore: true })),
    ...engines.map((engine) => target(engine, `engines/${idOf(engine)}`, engine.dataStoreIds ?? [])),
  ];
  listed = JSON.stringify(targets);
  return targets;
}

/** Has the page drawn again if a store was made, changed or deleted, or if `documentsChanged`. */
export async function refreshTargets(documentsChanged = false) {
  const [before, targets] = [listed, await listTargets()];
  if (documentsChanged || listed !== before)
    dispatchEvent(new CustomEvent("storeschange", { detail: targets }));
}

/** Undefined if there is no such one. */
export function targetOf(targets, id) {
  return id
    ? targets.find((own) => own.id === id)
    : (targets.find((own) => own.id === "default") ?? targets[0]);
}
