// An agent for tests/guard/typescript: each line on standard input is an Order, and gets a line with what its script returned.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { wrapAxiosWithPayment, x402Client as x402ClientOfAxios } from "@x402/axios";
import { BatchSettlementEvmScheme } from "@x402/evm/batch-settlement/client";
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { UptoEvmScheme } from "@x402/evm/upto/client";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import axios from "axios";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import * as tollcheck from "../src/index.js";

interface Order {
  options: tollcheck.GuardOptions;
  via: "fetch" | "axios";
  /** The body of an async function, which has the names in `scope` below. */
  script: string;
  given: object;
}

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
const account = privateKeyToAccount(generatePrivateKey());

/** It can approve a token, as a wallet with a node can. It has approved none so far. */
const signerWithNode = { ...account, readContract: async () => 0n, getTransactionCount: async () => 0 };

/** Each wrapper with the client of its own copy of the SDK. */
function newClient(via: Order["via"], depositMultiplier?: number): x402Client {
  const client = (via === "axios" ? new x402ClientOfAxios() : new x402Client()) as x402Client;
  return registerExactEvmScheme(client, { signer: signerWithNode })
    .register("eip155:*", new UptoEvmScheme(signerWithNode))
    .register("eip155:*", new BatchSettlementEvmScheme(account, { depositMultiplier }));
}

function described(error: unknown): object {
  if (error instanceof tollcheck.PaymentRefused) return { code: error.code, reason: error.reason };
  if (error instanceof tollcheck.ReplyFlagged) return { code: "reply_flagged", reason: error.reason };
  return { code: "thrown", reason: String(error) };
}

async function serve({ options, via, script, given }: Order): Promise<unknown> {
  const guards: tollcheck.Guard[] = [];
  const newGuard = (more = {}) => guards[guards.push(new tollcheck.Guard({ ...options, ...more })) - 1];

  /** A function that requests a URL, and gives the reply or what stopped it. */
  function buyer(guard: tollcheck.Guard, client = newClient(via)) {
    const [pay, api] = [guard.fetch(client), guard.axios(client, axios.create())];
    const get = async (url: string, { body, ...init }: { body?: string } = {}) => {
      if (via === "axios") return api({ url, data: body, responseType: "text", validateStatus: null, ...init });
      const response = await pay(url, { body, ...init });
      return { status: response.status, data: await response.text() };
    };
    return (url: string, init?: object) =>
      get(url, init).then(({ status, data }) => ({ code: "paid", status, text: data }), described);
  }

  const scope = {
    ...{ ...tollcheck, axios, wrapAxiosWithPayment, wrapFetchWithPayment, ...given },
    ...{ require: createRequire(import.meta.url), newGuard, buyer, described, newClient: newClient.bind(null, via) },
  };
  try {
    return await AsyncFunction(...Object.keys(scope), script)(...Object.values(scope));
  } catch (error) {
    return described(error);
  } finally {
    for (const guard of guards) guard.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify((await serve(JSON.parse(line))) ?? null));
}
