import { setTimeout as sleep } from "node:timers/promises";
import { PaymentRefused } from "../errors.js";
import type { SiteOptions } from "../options.js";
import {
  type Admission,
  type Decision,
  enforce,
  isApproved,
  isDecision,
  type Judge,
  type Option,
  type Payload,
  type Payment,
  type Question,
  SILENCE_MS,
} from "./judge.js";

const OPTIONS = ["site", "max_usd", "require_listed", "accept", "approve"];
const LOOPBACK = /^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
const MAX_WAIT_MS = 30_000;

/** The amounts in the EVM payloads that the official client makes. */
interface Signed {
  type?: string;
  deposit?: { amount?: string };
  authorization?: { value?: string };
  permit2Authorization?: { permitted?: { amount?: string } };
}

/** A site's `POST /api/v1/check`, which remembers nothing and is never shown a signature. */
export class SiteJudge implements Judge {
  readonly #endpoint: URL;
  readonly #options: Partial<SiteOptions>;
  #isClosed = false;

  constructor(options: Partial<SiteOptions>) {
    for (const [name, value] of Object.entries(options)) {
      if (value === undefined || OPTIONS.includes(name)) continue;
      throw new TypeError(
        `A site cannot keep to ${name}: its options are ${OPTIONS.join(", ")}. ` +
          "For the others, run the child process, with the site as its `catalog`.",
      );
    }
    this.#endpoint = endpointOf(String(options.site));
    this.#options = options;
  }

  async ready(): Promise<void> {}

  addClient(): void {}

  async admit(): Promise<Admission> {
    return {};
  }

  readerOf(): undefined {
    return undefined;
  }

  async book(question: Question, selected: Option): Promise<Payment> {
    if (question.after && this.#options.max_usd !== null) {
      throw new PaymentRefused(
        "over_cap",
        "A paid reply redirected to another payment, and a site cannot add them up.",
      );
    }
    const decision = await this.#check(question, selected);
    const isLifted = decision.code === "review" && (await isApproved(this.#options.approve, decision.result));
    if (!isLifted) enforce(decision);
    return {
      verifySigned: async (payload) => {
        await this.#verifyAmount(question, selected, payload, isLifted);
        return withoutQuery(payload);
      },
      cancel: async () => {},
      conclude: async () => {},
    };
  }

  async refuseIfNoOptionPasses(question: Question, first: Option): Promise<void> {
    enforce(await this.#check(question, first));
  }

  close(): void {
    this.#isClosed = true;
  }

  /** The signer sizes a deposit, so the site is asked again, as if the seller had asked for that one. */
  async #verifyAmount(question: Question, selected: Option, { payload }: Payload, isLifted: boolean): Promise<void> {
    const signed: Signed = payload;
    const amounts = [signed.authorization?.value, signed.permit2Authorization?.permitted?.amount];
    const isOver = amounts.some((amount) => amount && !isAtMost(amount, selected.maxAmountRequired ?? selected.amount));
    const isDeposit = selected.scheme === "batch-settlement" && (signed.type !== "voucher" || "deposit" in signed);
    if (isOver || (isDeposit && !signed.deposit?.amount)) {
      throw new PaymentRefused("signed_mismatch", "The amount that was signed is not the one that was judged.");
    }
    if (!isDeposit) return;
    const extra = { ...selected.extra, minDeposit: signed.deposit?.amount };
    const decision = await this.#check(question, { ...selected, extra });
    if (!(isLifted && decision.code === "review")) enforce(decision);
  }

  async #check({ url, payment_required, body }: Question, selected: Option): Promise<Decision> {
    const { max_usd, require_listed, accept } = this.#options;
    // The query and the credentials may be the buyer's secrets.
    const { origin, pathname, hostname, search } = new URL(url);
    // The seller may repeat the query in its 402.
    const unsaid = (text: string) => (search ? text.replaceAll(search, "") : text);
    const terms = payment_required.trimStart().startsWith("{")
      ? unsaid(payment_required)
      : Buffer.from(unsaid(Buffer.from(payment_required, "base64").toString("latin1")), "latin1").toString("base64");
    const rules = Object.entries(accept ?? {}).flatMap(([host, ids]) => (host.toLowerCase() === hostname ? ids : []));
    const asked = {
      url: origin + pathname,
      payment_required: terms,
      body: body && unsaid(body),
      selected: JSON.parse(unsaid(JSON.stringify(selected))),
      max_usd,
      require_listed,
      accept: rules,
    };

    const lastTryAt = performance.now() + MAX_WAIT_MS;
    for (;;) {
      const { status, waitMs, reply } = await this.#post(JSON.stringify(asked));
      if (status === 200 && isDecision(reply)) return reply;
      if (waitMs === undefined || performance.now() + waitMs > lastTryAt) {
        const fault = status === 400 && OPTIONS.find((name) => name === Object(reply).parameter);
        const what = status === 200 ? "gave no decision" : `answered ${status}`;
        throw new PaymentRefused("error", `The site ${what}${fault ? `: ${fault} is wrong` : ""}.`, { cause: reply });
      }
      await sleep(waitMs);
    }
  }

  async #post(body: string): Promise<{ status: number; waitMs?: number; reply: unknown }> {
    if (this.#isClosed) throw new PaymentRefused("error", "The guard could not be asked: it was closed.");
    try {
      const response = await fetch(this.#endpoint, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(SILENCE_MS),
      });
      const { status, headers } = response;
      const waitMs = status === 429 || status === 503 ? retryAfterMs(headers.get("retry-after") ?? "") : undefined;
      return { status, waitMs, reply: await response.json().catch(() => undefined) };
    } catch (cause) {
      throw new PaymentRefused("error", "The site could not be reached in time.", { cause });
    }
  }
}

/** The seller hands the payment to a facilitator, and the client copies the 402's URL into it. */
function withoutQuery(payload: Payload): Payload {
  const url = payload.resource?.url;
  if (typeof url !== "string") return payload;
  return { ...payload, resource: { ...payload.resource, url: url.replace(/[?#].*/s, "") } };
}

function endpointOf(site: string): URL {
  const url = URL.canParse(site) ? new URL(site) : undefined;
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && LOOPBACK.test(url.hostname)))) {
    throw new TypeError("site must be an https:// address, or an http:// one on loopback");
  }
  return new URL(`${url.origin}${url.pathname.replace(/\/$/, "")}/api/v1/check`);
}

/** At least a second, so that a site which says 0 is not flooded. */
function retryAfterMs(value: string): number | undefined {
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 1000);
}

function isAtMost(amount: string, limit = ""): boolean {
  return /^\d+$/.test(amount) && /^\d+$/.test(limit) && BigInt(amount) <= BigInt(limit);
}
