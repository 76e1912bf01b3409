// Fetches each URL, and pays where Tollcheck allows it: EVM_PRIVATE_KEY=0x... npm run pay -- URL...
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { privateKeyToAccount } from "viem/accounts";
import { protect } from "./tollcheck.js";

const signer = privateKeyToAccount(process.env.EVM_PRIVATE_KEY as `0x${string}`);
const client = registerExactEvmScheme(new x402Client(), { signer });
const server = process.env.CHECK_SERVER ?? "http://127.0.0.1:8402";
const pay = wrapFetchWithPayment(fetch, protect(client, server, { max_usd: "0.25" }));

await Promise.all(
  process.argv.slice(2).map(async (url) => {
    try {
      console.log(url, (await pay(url)).status);
    } catch (error) {
      console.log(url, (error as Error).message);
      process.exitCode = 1;
    }
  }),
);
