// For benchmarks/typescript.py, which has the method. Reads a Case, and prints the milliseconds added to each payment.
import { randomBytes } from "node:crypto";
import { json } from "node:stream/consumers";
import { wrapAxiosWithPayment } from "@x402/axios";
import type { SchemeNetworkClient } from "@x402/core/types";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import axios, { type AxiosAdapter, AxiosError, AxiosHeaders } from "axios";
import { Guard, type GuardOptions, PaymentRefused, ReplyFlagged } from "../src/index.js";

interface Purchase {
  url: string;
  terms: string;
  request: string;
  reply: string;
}

interface Case {
  via: "fetch" | "axios";
  network: `${string}:${string}`;
  options: GuardOptions;
  purchases: Purchase[];
}

const { via, network, options, purchases } = (await json(process.stdin)) as Case;
let purchase: Purchase;

function answer(isPaid: boolean) {
  const [name, value] = isPaid ? ["content-type", "application/json"] : ["payment-required", purchase.terms];
  return {
    status: isPaid ? 200 : 402,
    statusText: "",
    headers: { [name]: value },
    data: isPaid ? purchase.reply : "{}",
  };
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
  const signer = { address: `0x${"22".repeat(20)}` };
  const scheme: SchemeNetworkClient = {
    scheme: "exact",
    async createPaymentPayload(x402Version, { payTo, amount, maxTimeoutSeconds }) {
      const validBefore = String(Math.floor(Date.now() / 1000) + maxTimeoutSeconds);
      const origin = { from: signer.address, nonce: `0x${randomBytes(32).toString("hex")}` };
      return { x402Version, payload: { authorization: { to: payTo, value: amount, validBefore, ...origin } } };
    },
  };
  return new x402Client().setSpendControls(false).register(network, Object.assign(scheme, { signer }));
}

function buyer(guard?: Guard): () => Promise<unknown> {
  const client = unsignedClient();
  if (via === "fetch") {
    const pay = guard ? guard.fetch(client, fetchInMemory) : wrapFetchWithPayment(fetchInMemory, client);
    return async () => (await pay(purchase.url, { method: "POST", body: purchase.request })).json();
  }
  const api = axios.create({ adapter });
  if (guard) guard.axios(client, api);
  else wrapAxiosWithPayment(api, client as never);
  return () => api.post(purchase.url, purchase.request);
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const guard = new Guard(options);
const startMs = await millisecondsOf(() => guard.ready());
const [bare, guarded] = [buyer(), buyer(guard)];
const addedMs: number[] = [];
for (purchase of purchases) {
  try {
    addedMs.push((await millisecondsOf(guarded)) - (await millisecondsOf(bare)));
  } catch (error) {
    // A refusal skips steps, so it would flatter the figure.
    const isVerdict = error instanceof PaymentRefused && !/error|over_budget|signed_mismatch|secret/.test(error.code);
    if (!isVerdict && !(error instanceof ReplyFlagged)) throw error;
  }
}
console.log(JSON.stringify({ startMs, addedMs }));
