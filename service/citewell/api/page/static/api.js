// Citewell's REST API. URLs are relative, so the page works under any path of a proxy.

export const COLLECTION = "projects/citewell/locations/global/collections/default_collection";
const CREDENTIAL = "citewell.credential";

export const credential = {
  get: () => sessionStorage.getItem(CREDENTIAL),
  set: (value) => sessionStorage.setItem(CREDENTIAL, value),
  clear: () => sessionStorage.removeItem(CREDENTIAL),
};

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(url, { json, body = JSON.stringify(json), method, signal } = {}) {
  const headers = credential.get() ? { authorization: `Bearer ${credential.get()}` } : {};
  let response;
  try {
    response = await fetch(url, { method: method ?? (body ? "POST" : "GET"), headers, body, signal });
  } catch (error) {
    throw signal?.aborted ? error : new ApiError("UNAVAILABLE", "The server cannot be reached.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const failure = new ApiError(error?.status, error?.message ?? `The server answered ${response.status}.`);
  if (failure.status === "UNAUTHENTICATED") dispatchEvent(new CustomEvent("signedout", { detail: failure }));
  throw failure;
}

/** `name` is a resource's, and `action` what follows it, such as ":search". */
function urlOf(name, action, parameters = {}) {
  const path = name.split("/").map(encodeURIComponent).join("/");
  return `citewell/v1/${path}${action}?${new URLSearchParams(parameters)}`;
}

export async function call(name, action, options = {}) {
  const response = await request(urlOf(name, action, options.parameters), options);
  return { ...(await response.json()), warnings: warningsOf(response) };
}

export async function listAll(kind, parent = COLLECTION, signal) {
  const all = [];
  let pageToken = "";
  do {
    const page = await call(parent, `/${kind}`, { parameters: { pageSize: 50, pageToken }, signal });
    all.push(...(page[kind] ?? []));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return all;
}

/** A stream is one JSON array. Yields each element as soon as it is whole. */
export async function* stream(name, action, options) {
  const response = await request(urlOf(name, action), options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [element, depth, inString, escaped] = ["", 0, false, false];
  for (let piece; !(piece = await reader.read()).done;) {
    for (const character of piece.value) {
      if (depth || character === "{") element += character;
      if (escaped) escaped = false;
      else if (inString) [escaped, inString] = [character === "\\", character !== '"'];
      else if (character === '"') inString = true;
      else if (character === "{") depth += 1;
      else if (character === "}" && --depth === 0) {
        yield JSON.parse(element);
        element = "";
      }
    }
  }
}

function warningsOf(response) {
  const unescaped = (_, code) => (code === "\\" ? code : String.fromCodePoint(parseInt(code.slice(1), 16)));
  const joined = response.headers.get("citewell-warning") ?? "";
  const text = joined.replace(/\\(\\|x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8})/g, unescaped);
  return text.split(/(?<=\.), /).filter(Boolean);
}

/** A document's resource name, and "store/id" for the URL. */
export const shortName = (name) => name.replace(/^.*\/dataStores\/([^/]+)\/branches\/[^/]+\/documents/, "$1");
export const fullName = (short) => `${COLLECTION}/dataStores/${short.replace("/", "/branches/0/documents/")}`;
