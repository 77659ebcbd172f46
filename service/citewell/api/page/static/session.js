// Signing in, with a key or through the organisation's OpenID Connect issuer.

import { ApiError, COLLECTION, call, credential, request } from "./api.js";
import { byId, fill } from "./dom.js";

const ATTEMPT = "citewell.attempt";
const redirect_uri = new URL("./", location).href;
const auth = async (step, json) => (await request(`auth/${step}`, { json })).json();

/** The caller's description, or null if they must sign in. Throws if the issuer refused them. */
export async function whoAmI() {
  await finishSignIn();
  const { open, sso } = await auth("options");
  byId("sso").hidden = !sso;
  byId("sign-out").hidden = open || !credential.get();
  return open || credential.get() ? call(COLLECTION, ":describeCaller") : null;
}

export function askToSignIn(message = "") {
  credential.clear();
  byId("sign-out").hidden = true;
  fill(byId("sign-in-problem"), message).hidden = !message;
  byId(byId("sso").hidden ? "key" : "sso").focus();
}

async function startSignIn() {
  const { url, state, verifier } = await auth("start", { redirect_uri });
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ state, verifier, search: location.search }));
  location.assign(url);
}

async function finishSignIn() {
  const reply = new URLSearchParams(location.search);
  if (!reply.has("state") || !(reply.has("code") || reply.has("error"))) return;
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT));
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", attempt?.search || "./");
  if (attempt?.state !== reply.get("state")) return; // This tab never asked, so someone else's code is ignored.
  byId("sso").hidden = false;
  if (!reply.has("code")) {
    const cause = reply.get("error_description") ?? reply.get("error");
    throw new ApiError("UNAUTHENTICATED", `You were not signed in: ${cause}`);
  }
  const { token } = await auth("finish", {
    redirect_uri,
    code: reply.get("code"),
    verifier: attempt.verifier,
  });
  credential.set(token);
}

// Each change of user loads the page afresh, so that nothing of the last one's results is left.
byId("sso").addEventListener("click", () => startSignIn().catch((error) => askToSignIn(error.message)));
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const key = byId("key").value.trim();
  if (!/^[!-~]+$/.test(key))
    return askToSignIn("That is no API key. One starts with cw_, and has no spaces.");
  credential.set(key);
  location.reload();
});
byId("sign-out").addEventListener("click", () => {
  sessionStorage.clear();
  location.assign("./");
});
