// Ties a payment to the official client's hooks, so that no route through the SDK yields an unjudged signature.
import { PaymentRefused } from "./errors.js";
import type { Judge, Option, Payload, Payment, Question, Signed } from "./judges/judge.js";
import type { X402Client } from "./sdk.js";

interface Signing {
  book(selected: Option): Promise<void>;
  /** The option and the payload, as they were when the client had signed. */
  signed?: { selected: string; payload: string };
}

const BYPASSED =
  "The guard did not see this 402 and its URL, which the SDK's own wrappers do not show it. " +
  "Use guard.fetch in place of wrapFetchWithPayment, and guard.axios in place of wrapAxiosWithPayment.";

const guards = new WeakMap<X402Client, object>();
const signings = new WeakMap<object, Signing>();

/** From now on the client signs only through `sign`. */
export function installHooks(client: X402Client, guard: object): void {
  if (guards.get(client) === guard) return;
  // A second guard would have its own budget.
  if (guards.has(client)) throw new TypeError("This client is already protected. Reuse its guard, or make a new one.");
  guards.set(client, guard);

  client.onBeforePaymentCreation(async ({ paymentRequired, selectedRequirements }) => {
    const signing = signings.get(paymentRequired);
    if (!signing) throw new PaymentRefused("error", BYPASSED);
    await signing.book(selectedRequirements as Option);
  });
  client.onAfterPaymentCreation(async ({ paymentRequired, selectedRequirements, paymentPayload }) => {
    const signing = signings.get(paymentRequired);
    if (!signing) return;
    signing.signed = {
      selected: JSON.stringify(selectedRequirements),
      payload: JSON.stringify(paymentPayload.payload),
    };
  });
}

/** Books, has the client sign, and holds the payload to what was judged. If a step fails, the money is given back. */
export async function sign(
  client: X402Client,
  judge: Judge,
  question: Question,
  paymentRequired: object,
  signal?: AbortSignal,
): Promise<Signed> {
  let judged: string | undefined;
  let payment: Payment | undefined;
  const signing: Signing = {
    async book(selected) {
      if (judged) throw new PaymentRefused("error", BYPASSED);
      judged = JSON.stringify(selected);
      payment = await judge.book(question, JSON.parse(judged), signal);
    },
  };

  let payload: Payload;
  signings.set(paymentRequired, signing);
  try {
    // A copy, which no hook can reach once it has been checked.
    payload = JSON.parse(JSON.stringify(await client.createPaymentPayload(paymentRequired)));
    const { signed } = signing;
    if (!payment || signed?.selected !== judged || signed?.payload !== JSON.stringify(payload.payload)) {
      throw new PaymentRefused("unknown_option", "A hook changed the payment after the guard had judged it.");
    }
  } catch (error) {
    await payment?.cancel();
    // The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
    if (!judged) await judge.refuseIfNoOptionPasses(question, firstOption(paymentRequired));
    throw error;
  } finally {
    signings.delete(paymentRequired);
  }
  return { payment, payload: await payment.verifySigned(payload) };
}

function firstOption(paymentRequired: object): Option {
  const first = (paymentRequired as { accepts?: unknown[] }).accepts?.[0];
  return first?.constructor === Object ? (first as Option) : {};
}
