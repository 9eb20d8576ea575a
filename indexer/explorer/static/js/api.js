// Ask the server. The URL is relative, so it holds the page's token.

import { filters, queryOf } from "./location.js";

class Failure extends Error {
  constructor(title, message, choices = []) {
    super(message);
    Object.assign(this, { title, choices });
  }
}

const TITLES = { 400: "That cannot be asked", 404: "Not found", 409: "Which one?" };

export async function ask(question, params = {}, signal = undefined) {
  const url = `api/${question}?${queryOf(Object.entries({ ...filters(), ...params }))}`;
  const response = await fetch(url, { signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new Failure("No connection", "The server has stopped. Run `indexer explore` again.");
  });
  const answer = await response.json();
  if (response.ok) return answer;
  throw new Failure(TITLES[response.status] ?? "That failed", answer.error, answer.choices);
}
