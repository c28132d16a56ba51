// Requests to `har view`. Addresses are relative, so each carries the token in the page's own.

import { sentence } from "./dom.js";

export const GONE = "har view has stopped. Start it again, and open the new address.";

async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(GONE);
  const answer = await response
    .json()
    .catch(() => ({ error: "har view failed; see its terminal" }));
  if (!response.ok) throw new Error(sentence(answer.error));
  return answer;
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);

export const post = (path, body = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
