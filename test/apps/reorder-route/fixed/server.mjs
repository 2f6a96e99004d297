import { createServer } from "node:http";
import { json } from "node:stream/consumers";

let frames = [
  { id: 1, name: "stand" },
  { id: 2, name: "jump" },
];

function rename(body, id) {
  const frame = frames.find((candidate) => candidate.id === Number(id));
  return frame ? [200, Object.assign(frame, body)] : [422, { detail: `${id} is not a frame's id` }];
}

function reorder({ ids }) {
  frames = ids.map((id) => frames.find((frame) => frame.id === id));
  return [200, frames];
}

const routes = [
  [/^PUT \/frames\/reorder$/, reorder],
  [/^PUT \/frames\/([^/]+)$/, rename],
  [/^GET /, () => [200, frames]],
];

createServer(async (request, response) => {
  const line = `${request.method} ${request.url}`;
  const [pattern, handle] = routes.find(([candidate]) => candidate.test(line)) ?? [/^/, () => [404, {}]];
  const [status, body] = handle(await json(request).catch(() => ({})), pattern.exec(line)[1]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT), "127.0.0.1", function () {
  console.log(`http://127.0.0.1:${this.address().port}/`);
});
