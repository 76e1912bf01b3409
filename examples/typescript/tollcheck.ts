// Makes the official x402 client ask a Tollcheck server before it signs. Copy this file into your agent.
import { type x402Client, x402HTTPClient } from "@x402/fetch";

const TIMEOUT_MS = 10_000;

export interface Limits {
  max_usd?: string | null;
  require_listed?: boolean;
}

/** Returns the layer to give to wrapFetchWithPayment. Call it last, so that no later hook can change the option. */
export function protect(client: x402Client, server: string, limits: Limits = {}): x402HTTPClient {
  // The signing hook is not told the requested URL, and the URL inside a 402 is only the seller's claim.
  const requestedUrls = new WeakMap<object, string>();

  client.onBeforePaymentCreation(async ({ paymentRequired, selectedRequirements }) => {
    const url = requestedUrls.get(paymentRequired);
    const reason = url
      ? await refusal(server, { ...limits, url, payment_required: paymentRequired, selected: selectedRequirements })
      : "Give wrapFetchWithPayment what protect() returned, not the client.";
    if (reason) return { abort: true, reason: `Tollcheck refused to pay. ${reason}` };
  });

  return new x402HTTPClient(client).onPaymentRequired(async ({ paymentRequired, requestUrl }) => {
    requestedUrls.set(paymentRequired, requestUrl);
  });
}

/** Why not to pay, or null. Anything but a clear yes is a refusal. */
async function refusal(server: string, question: object): Promise<string | null> {
  try {
    const reply = await fetch(`${server.replace(/\/$/, "")}/api/v1/check`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(question),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!reply.ok) return `The server answered ${reply.status}.`;
    const decision = await reply.json();
    return decision.pay === true ? null : decision.reason || "The server gave no decision.";
  } catch {
    return "The server could not be reached, or its reply could not be read.";
  }
}
