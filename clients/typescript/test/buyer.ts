// An agent for tests/guard/typescript: each line on standard input is an Order, and gets a line with what its script returned.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { wrapAxiosWithPayment, x402Client as x402ClientOfAxios } from "@x402/axios";
import { BatchSettlementEvmScheme } from "@x402/evm/batch-settlement/client";
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { UptoEvmScheme } from "@x402/evm/upto/client";
import { wrapFetchWithPayment, x402Client, x402HTTPClient } from "@x402/fetch";
import axios from "axios";
import { generatePrivateKey, type LocalAccount, privateKeyToAccount } from "viem/accounts";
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

interface Wallet {
  key?: `0x${string}`;
  signer?: LocalAccount;
  depositMultiplier?: number;
  /** The client of the older copy of the SDK, which @x402/axios brings. */
  isOld?: boolean;
}

function newClient({ key, signer = key ? privateKeyToAccount(key) : account, ...wallet }: Wallet = {}): x402Client {
  // It can approve a token, as a wallet with a node can. It has approved none so far.
  const signerWithNode = { ...signer, readContract: async () => 0n, getTransactionCount: async () => 0 };
  const client = (wallet.isOld ? new x402ClientOfAxios() : new x402Client()) as x402Client;
  return registerExactEvmScheme(client, { signer: signerWithNode })
    .register("eip155:*", new UptoEvmScheme(signerWithNode))
    .register("eip155:*", new BatchSettlementEvmScheme(signer, { depositMultiplier: wallet.depositMultiplier }));
}

function described(error: unknown): object {
  if (error instanceof tollcheck.PaymentRefused) return { code: error.code, reason: error.reason };
  if (error instanceof tollcheck.ReplyFlagged) return { code: "reply_flagged", reason: error.reason };
  return { code: "thrown", reason: `${error} ${Object(error).cause ?? ""}`.trim() };
}

async function serve({ options, via, script, given }: Order): Promise<unknown> {
  const guards: tollcheck.Guard[] = [];
  const newGuard = (more = {}) => guards[guards.push(new tollcheck.Guard({ ...options, ...more })) - 1];

  /** A function that requests a URL, and gives the reply or what stopped it. */
  function buyer(guard: tollcheck.Guard, client = newClient()) {
    const [pay, api] = [guard.fetch(client), guard.axios(client, axios.create())];
    const get = async (url: string, { body, ...init }: { body?: string } = {}) => {
      if (via === "axios") return api({ url, data: body, responseType: "text", validateStatus: null, ...init });
      const response = await pay(url, { body, ...init });
      return { status: response.status, data: await response.text() };
    };
    return (url: string, init?: object) =>
      get(url, init).then(({ status, data }) => ({ code: "paid", status, text: data }), described);
  }

  async function streamOf(guard: tollcheck.Guard, url: string) {
    if (via === "fetch") return (await guard.fetch(newClient())(url)).body;
    return (await guard.axios(newClient(), axios.create()).get(url, { responseType: "stream" })).data;
  }

  const variables: string[] = [];
  function setEnvironment(name: string, value: string) {
    variables.push(name);
    process.env[name] = value;
  }

  const scope = {
    ...{ ...tollcheck, axios, wrapAxiosWithPayment, wrapFetchWithPayment, x402HTTPClient, ...given },
    ...{ require: createRequire(import.meta.url), newKey: generatePrivateKey },
    ...{ guards, newGuard, newClient, buyer, streamOf, described, setEnvironment },
  };
  try {
    const running = AsyncFunction(...Object.keys(scope), script)(...Object.values(scope));
    return await Promise.race([running, sleep(60_000, "The script did not end.", { ref: false })]);
  } catch (error) {
    return described(error);
  } finally {
    for (const guard of guards) guard.close();
    for (const name of variables) delete process.env[name];
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify((await serve(JSON.parse(line))) ?? null));
}
