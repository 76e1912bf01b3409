// Makes the given calls with the official client, then pages through everything. Prints the URLs of each.
import { HTTPFacilitatorClient } from "@x402/core/server";
import { withBazaar } from "@x402/extensions/bazaar";

const [url, calls] = process.argv.slice(2);
const { bazaar } = withBazaar(new HTTPFacilitatorClient({ url })).extensions;
const urlsOf = (reply) => (reply.items ?? reply.resources).map((item) => item.resource);

const answers = [];
for (const [method, parameters] of JSON.parse(calls)) answers.push(urlsOf(await bazaar[method](parameters)));

const everything = [];
for (let offset = 0, total = 1; offset < total; ) {
  const page = await bazaar.listResources({ limit: 1000, offset });
  everything.push(...urlsOf(page));
  offset += page.pagination.limit;
  total = page.pagination.total;
}
console.log(JSON.stringify([...answers, everything]));
