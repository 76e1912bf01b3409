// An interceptor does not learn which URL answered 402. An adapter sees every request, so the guard is one.
import { PassThrough, Readable, Stream } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { AxiosAdapter, AxiosInstance, AxiosResponse, InternalAxiosRequestConfig as Config } from "axios";
import { type Body, bodyOf, nodeBody, webBody, webStreamOf } from "../body.js";
import { MAX_REDIRECTS } from "../redirects.js";
import { missing } from "../sdk.js";
import { headOf, type Outgoing, type Reply, type Transport } from "./transport.js";

/** An instance of axios. Its own type is not named, so that a project without axios compiles. */
export interface AxiosLike {
  defaults: { adapter?: unknown };
}

type Axios = typeof import("axios");
type Call = <Native>(transport: Transport<Native>, request: Outgoing) => Promise<Native>;

let loading: Promise<Axios> | undefined;
const ownAdapters = new WeakSet<object>();
/** Marks a request that the guard has passed. The adapter that sends it may be a cache, say, around the guard's own. */
const PASSED = "tollcheckPassed";

export function payWithAxios(instance: AxiosLike, call: Call): void {
  if (!instance?.defaults) throw new TypeError("The instance must come from axios.create().");
  const { defaults, interceptors } = instance as AxiosInstance;
  if (ownAdapters.has(Object(defaults.adapter))) {
    throw new TypeError("This axios instance already pays through a guard.");
  }

  // A request or an interceptor may name another adapter. The transforms run last, just before axios looks it up.
  function takeOver(this: Config, data: unknown): unknown {
    if (!ownAdapters.has(Object(this.adapter))) this.adapter = guarded(this.adapter, call);
    return data;
  }
  function withTakeOver<Settings extends Pick<Config, "transformRequest">>(settings: Settings): Settings {
    const others = [settings.transformRequest ?? []].flat().filter((one) => one !== takeOver);
    return Object.assign(settings, { transformRequest: [...others, takeOver] });
  }
  withTakeOver(defaults).adapter = guarded(defaults.adapter, call);
  interceptors.request.use(withTakeOver, null, { synchronous: true });
}

function guarded(given: Config["adapter"], call: Call): AxiosAdapter {
  const adapter: AxiosAdapter = async (config) => {
    loading ??= import("axios").catch(missing("@x402/axios axios"));
    const axios = await loading;
    // Since axios 1.12 the config chooses the fetch adapter's fetch, though the types do not say so.
    const getAdapter = axios.getAdapter as (adapter: unknown, config: Config) => AxiosAdapter;
    const send = getAdapter(given || axios.default.defaults.adapter, config);
    if (PASSED in config) return send(config);
    const response = await call(transportOf(axios, send, config), await requestOf(axios, config)).catch((error) => {
      if (!(error instanceof axios.AxiosError)) throw error;
      // A retry sends an error's config again, and a hop's would carry its signature past the guard.
      error.config = config;
      // It is a reply that broke off, and nobody has read it.
      if (error.response) error.response = { ...error.response, config, data: undefined };
      throw error;
    });
    return settled(axios, response);
  };
  ownAdapters.add(adapter);
  return adapter;
}

async function requestOf(axios: Axios, config: Config): Promise<Outgoing> {
  const headers = inLowerCase(config.headers.toJSON(true));
  if (config.auth) {
    const { username = "", password = "" } = config.auth;
    headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  }
  const { body, contentType } = await uploadOf(config.data);
  if (contentType) headers["content-type"] = contentType;
  return { url: new axios.Axios({}).getUri(config), method: (config.method ?? "get").toUpperCase(), headers, body };
}

/** The bytes that an adapter would send for this data. A stream can be read only once, and a paid request is the second. */
async function uploadOf(data: unknown): Promise<{ body?: Buffer; contentType?: string }> {
  if (data === undefined || data === null) return {};
  if (typeof data === "string") return { body: Buffer.from(data) };
  if (data instanceof Stream) {
    // The form-data package makes a stream of the oldest kind, which can only be piped.
    const copy = new PassThrough();
    data.on("error", (error) => copy.destroy(error)).pipe(copy);
    return { body: await buffer(copy), contentType: Object(data).getHeaders?.()["content-type"] };
  }
  const encoded = new Response(data as FormData);
  // By name, since packages such as undici have classes of their own.
  const hasOwnType = ["FormData", "Blob", "File"].includes(Object(data)[Symbol.toStringTag]);
  const contentType = (hasOwnType && encoded.headers.get("content-type")) || undefined;
  return { body: Buffer.from(await encoded.arrayBuffer()), contentType };
}

function transportOf(axios: Axios, send: AxiosAdapter, config: Config): Transport<AxiosResponse> {
  const maxRedirects = config.maxRedirects ?? MAX_REDIRECTS;
  // False tells axios not to add a header of its own.
  const unwanted = Object.entries(config.headers).filter(([, value]) => value === false);
  return {
    signal: config.signal instanceof AbortSignal ? config.signal : undefined,
    sensitiveHeaders: config.sensitiveHeaders,
    throwIfAborted() {
      config.cancelToken?.throwIfRequested();
      if (config.signal?.aborted) throw new axios.CanceledError(undefined, config);
    },
    async send({ url, method, headers, body }) {
      const response = await send({
        ...{ ...config, [PASSED]: true },
        url,
        method: method.toLowerCase(),
        headers: new axios.AxiosHeaders(Object.fromEntries(unwanted)).set(headers, true),
        data: body && typeof config.data === "string" ? config.data : body,
        auth: headers.authorization === undefined ? undefined : config.auth,
        baseURL: undefined,
        params: undefined,
        maxRedirects: 0,
        fetchOptions: { ...config.fetchOptions, redirect: "manual" },
        validateStatus: () => true,
      });
      // A caller that uses `require` has another copy of axios, and one copy may misread the other's AxiosHeaders.
      return replyOf({ ...response, headers: { ...response.headers }, config }, url);
    },
    follows(redirects) {
      if (maxRedirects === 0) return false;
      if (redirects >= maxRedirects) {
        throw new axios.AxiosError("Maximum number of redirects exceeded", "ERR_FR_TOO_MANY_REDIRECTS", config);
      }
      // It may be there to forbid this very redirect.
      if (config.beforeRedirect) {
        throw new TypeError("The guard follows redirects itself, and cannot call beforeRedirect.");
      }
      return true;
    },
  };
}

async function replyOf(response: AxiosResponse, url: string): Promise<Reply<AxiosResponse>> {
  const { data, status } = response;
  const headers = inLowerCase(response.headers);
  const head = () => headOf(response.statusText, Object.entries(headers));
  const reply = { url, status, head, header: (name: string) => headers[name.toLowerCase()] };
  const streaming = (streamOf: (body: Body) => unknown) => (body?: Body) =>
    body ? { ...response, data: streamOf(body) } : response;

  if (data instanceof Readable) return { ...reply, body: nodeBody(data), native: streaming(nodeStreamOf) };
  if (data instanceof ReadableStream) return { ...reply, body: webBody(data), native: streaming(webStreamOf) };
  return { ...reply, body: bodyOf([await bytesOf(data ?? "")]), native: () => response };
}

/** What the caller will get, in whichever form the adapter has put it. */
async function bytesOf(data: unknown): Promise<Uint8Array> {
  if (data instanceof Uint8Array) return data;
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (data instanceof Blob || data instanceof FormData) return new Uint8Array(await new Response(data).arrayBuffer());
  return Buffer.from(typeof data === "string" ? data : JSON.stringify(data));
}

function nodeStreamOf(body: Body): Readable {
  return new Readable({
    read() {
      body.read().then(
        (piece) => this.push(piece ?? null),
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      // After an error the rest belongs to ReplyFlagged, or is gone.
      if (!error || error.name === "AbortError") body.cancel();
      done(error);
    },
  });
}

function inLowerCase(headers: object): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)]));
}

/** An adapter rejects the statuses that `validateStatus` does not allow. */
function settled({ AxiosError }: Axios, response: AxiosResponse): AxiosResponse {
  const { status, config, request } = response;
  if (!config.validateStatus || config.validateStatus(status)) return response;
  const code = status >= 400 && status < 500 ? AxiosError.ERR_BAD_REQUEST : AxiosError.ERR_BAD_RESPONSE;
  throw new AxiosError(`Request failed with status code ${status}`, code, config, request, response);
}
