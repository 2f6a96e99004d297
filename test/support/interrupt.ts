import { nextTurn } from "../../src/demo/scenes.ts";
import { reject } from "./world.ts";

/** Plays the scenes, and does something once, just before the first request that holds `words` is answered. */
export function interrupting(scenes, words, act) {
  let isDone = false;
  return async (request, response) => {
    if (isDone || !JSON.stringify(request.body).includes(words)) return nextTurn(scenes, request);
    isDone = true;
    return (await act(response)) === "answered" ? undefined : nextTurn(scenes, request);
  };
}

export function outOfCredit(response) {
  reject(response, 402, "no credit");
  return "answered";
}
