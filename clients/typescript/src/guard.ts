import { Call } from "./call.js";
import { installHooks } from "./checkpoint.js";
import { ChildJudge } from "./judges/child.js";
import type { Judge } from "./judges/judge.js";
import { SiteJudge } from "./judges/site.js";
import { checkSendable, type GuardOptions } from "./options.js";
import { type AnyClient, httpClientOf, type Library, signingClientOf, type X402HttpClient } from "./sdk.js";
import { type AxiosLike, payWithAxios } from "./transports/axios.js";
import { payingFetch } from "./transports/fetch.js";
import type { Outgoing, Transport } from "./transports/transport.js";

/** A buyer's limits and memory. Make one, and share it between clients. */
export class Guard {
  readonly #judge: Judge;

  constructor(options: GuardOptions = {}) {
    checkSendable(options);
    // An unset environment variable must not swap a site's catalog for a child that has none.
    this.#judge = "site" in options ? new SiteJudge(options) : new ChildJudge(options);
  }

  /** In place of `wrapFetchWithPayment(fetch, client)`. From now on the client signs only what this guard allows. */
  fetch(client: AnyClient, fetch = globalThis.fetch): typeof globalThis.fetch {
    return payingFetch(fetch, this.#caller(client, "fetch"));
  }

  /** In place of `wrapAxiosWithPayment(instance, client)`. It changes the instance, and returns it. */
  axios<Instance extends AxiosLike>(client: AnyClient, instance: Instance): Instance {
    payWithAxios(instance, this.#caller(client, "axios"));
    return instance;
  }

  /** Waits for the child process. Rejects if it cannot start, or if an option or the policy file is wrong. */
  async ready(): Promise<this> {
    await this.#judge.ready();
    return this;
  }

  /** Ends the child process, and refuses every later request. A program can also end without this. */
  close(): void {
    this.#judge.close();
  }

  #caller(given: AnyClient, library: Library) {
    const client = signingClientOf(given);
    installHooks(client, this);
    this.#judge.addClient(client);
    let loading: Promise<X402HttpClient> | undefined;
    return async <Native>(transport: Transport<Native>, request: Outgoing): Promise<Native> => {
      loading ??= httpClientOf(given, library);
      return new Call({ judge: this.#judge, client, http: await loading }, transport, request).run();
    };
  }
}
