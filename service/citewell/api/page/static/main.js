// Shows the view that the URL asks for.

import { ADMIN_VIEWS, showTabs } from "./admin.js";
import { forgetAnswers, showAnswers } from "./answer.js";
import { credential } from "./api.js";
import { placeBox, showBox } from "./box.js";
import { byId, el, fill, problem } from "./dom.js";
import { forgetFacets } from "./facets.js";
import { showHome } from "./home.js";
import { forgetResults, showResults } from "./results.js";
import { askToSignIn, whoAmI } from "./session.js";
import { showSource } from "./source.js";
import { FRESH, current, go, inPlace, linkTo } from "./state.js";
import { listTargets, targetOf } from "./targets.js";

const HOME = { ...FRESH, q: null, facets: [] };
let caller = null;
let targets = [];

function reveal(view, title) {
  for (const own of document.querySelectorAll("main > [id$=-view]")) own.hidden = own.id !== `${view}-view`;
  document.body.dataset.view = view;
  document.title = title ? `${title} · Citewell` : "Citewell";
  placeBox(view === "home");
  showTabs(view);
  if (view !== "search") {
    forgetResults();
    forgetAnswers();
    showSource(FRESH);
  }
}

function fail(heading, ...content) {
  reveal("failure", heading);
  fill(byId("failure-view"), el("h1", {}, heading), content);
}

function render() {
  if (!caller) return;
  const state = current();
  const target = targetOf(targets, state.store);
  showHeader(target, state);
  const adminView = Object.hasOwn(ADMIN_VIEWS, state.view) && ADMIN_VIEWS[state.view];
  if (adminView && !caller.admin) {
    fail("For admins only", el("p", {}, "This view needs an admin key."));
  } else if (adminView) {
    reveal(state.view, adminView.title);
    adminView.show(target, targets);
  } else if (state.store && !target) {
    const elsewhere = linkTo({ ...FRESH, store: "", facets: [] }, {}, "Search the default one");
    fail(
      "No such store",
      el("p", {}, "There is no data store ", el("bdi", {}, state.store), ". ", elsewhere, "."),
    );
  } else if (state.q === null || !target) {
    reveal("home");
    showHome(target, caller);
  } else {
    reveal("search", state.q);
    showResults(target, state);
    showAnswers(target, { ...state, web: state.web && Boolean(caller.webSearch) });
    showSource(state);
  }
}

function showHeader(target, state) {
  const option = ({ id, label }) => el("option", { value: id }, label);
  fill(byId("store"), targets.map(option)).hidden = targets.length < 2;
  byId("store").value = target?.id ?? "";
  byId("web-switch").hidden = !caller.webSearch;
  byId("web").checked = state.web;
  byId("status-link").hidden = !caller.admin;
  fill(byId("user"), caller.displayName);
  showBox(target, state);
}

function signIn(message) {
  caller = null;
  fill(byId("user"));
  byId("status-link").hidden = true;
  reveal("sign-in", "Sign in");
  askToSignIn(message);
}

async function start() {
  try {
    const described = await whoAmI();
    if (!described) return signIn();
    targets = await listTargets();
    caller = described;
    render();
  } catch (error) {
    if (error.status !== "UNAUTHENTICATED") fail("Citewell is not available", problem(error, start));
    else if (document.body.dataset.view !== "sign-in") signIn(error.message);
  }
}

addEventListener("statechange", render);
addEventListener("popstate", render);
addEventListener("signedout", ({ detail }) => {
  const wasOpen = caller && !credential.get(); // Until a key was made.
  if (document.body.dataset.view !== "sign-in") signIn(wasOpen ? "" : detail.message);
});
addEventListener("storeschange", ({ detail }) => {
  forgetFacets();
  targets = detail;
  render();
});
byId("brand").addEventListener(
  "click",
  inPlace(() => go(HOME)),
);
byId("status-link").addEventListener(
  "click",
  inPlace(() => go({ ...HOME, view: "status" })),
);
byId("store").addEventListener("change", ({ target }) =>
  go({ ...FRESH, view: current().view, facets: [], store: target.value }),
);
byId("web").addEventListener("change", ({ target }) => go({ web: target.checked }));
start();
