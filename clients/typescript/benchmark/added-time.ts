// For benchmarks/typescript.py, which has the method. Reads a Case, and prints the milliseconds added to each payment.
import { json } from "node:stream/consumers";
import { wrapAxiosWithPayment } from "@x402/axios";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import axios, { type AxiosAdapter, AxiosError, AxiosHeaders } from "axios";
import { Guard, type GuardOptions, PaymentRefused } from "../src/index.js";

interface Seller {
  url: string;
  network: `${string}:${string}`;
  headers: Record<string, string>;
  reply: string;
}

interface Case {
  via: "fetch" | "axios";
  options: GuardOptions;
  sellers: Seller[];
}

const { via, options, sellers } = (await json(process.stdin)) as Case;
let seller: Seller;

function answer(isPaid: boolean) {
  const headers = isPaid ? { "content-type": "application/json" } : seller.headers;
  return { status: isPaid ? 200 : 402, statusText: "", headers, data: isPaid ? seller.reply : "{}" };
}

const fetchInMemory: typeof fetch = async (request) => {
  const { data, ...init } = answer((request as Request).headers.has("payment-signature"));
  return new Response(data, init);
};

const adapter: AxiosAdapter = async (config) => {
  const response = { ...answer(config.headers.has("payment-signature")), config };
  if (config.validateStatus?.(response.status)) return response;
  throw new AxiosError("", "", config, undefined, { ...response, headers: new AxiosHeaders(response.headers) });
};

function unsignedClient(): x402Client {
  const client = new x402Client().setSpendControls(false);
  for (const network of new Set(sellers.map(({ network }) => network))) {
    client.register(network, {
      scheme: "exact",
      async createPaymentPayload(x402Version, { payTo, amount, maxTimeoutSeconds }) {
        const validBefore = String(Math.floor(Date.now() / 1000) + maxTimeoutSeconds);
        return { x402Version, payload: { authorization: { to: payTo, value: amount, validBefore } } };
      },
    });
  }
  return client;
}

function buyer(guard?: Guard): () => Promise<unknown> {
  const client = unsignedClient();
  if (via === "fetch") {
    const pay = guard ? guard.fetch(client, fetchInMemory) : wrapFetchWithPayment(fetchInMemory, client);
    return async () => (await pay(seller.url)).json();
  }
  const api = axios.create({ adapter });
  if (guard) guard.axios(client, api);
  else wrapAxiosWithPayment(api, client as never);
  return () => api.get(seller.url);
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const guard = new Guard({ ...options, approve: () => true });
const startMs = await millisecondsOf(() => guard.ready());
const [bare, guarded] = [buyer(), buyer(guard)];
const addedMs: number[] = [];
for (seller of sellers) {
  try {
    addedMs.push((await millisecondsOf(guarded)) - (await millisecondsOf(bare)));
  } catch (error) {
    // A refusal skips steps, so it would flatter the figure.
    if (!(error instanceof PaymentRefused) || /error|not_listed|over_budget|signed_mismatch/.test(error.code))
      throw error;
  }
}
console.log(JSON.stringify({ startMs, addedMs }));
