// @x402/axios does not tell its hooks which URL answered 402. An adapter sees every request, so the guard is one.
import { Readable } from "node:stream";
import type { AxiosAdapter, AxiosInstance, AxiosResponse, InternalAxiosRequestConfig as Config } from "axios";
import { type Call, MAX_402_BYTES, type Reply } from "../call.js";
import { missing } from "./peers.js";
import { isRedirect, MAX_REDIRECTS, redirectOf } from "./redirects.js";

/** An instance of axios. Its own type is not named, so that a project without axios compiles. */
export interface AxiosLike {
  defaults: { adapter?: unknown };
}

type Sdk = Awaited<ReturnType<typeof loadSdk>>;

const ownAdapters = new WeakSet<object>();

export function payWithAxios(instance: AxiosLike, newCall: (url: string) => Call): void {
  if (!instance?.defaults) throw new TypeError("The instance must come from axios.create().");
  const { defaults } = instance as AxiosInstance;
  const given = defaults.adapter;
  if (ownAdapters.has(Object(given))) throw new TypeError("This axios instance already pays through a guard.");

  let loading: Promise<Sdk> | undefined;
  const adapter: AxiosAdapter = async (config) => {
    loading ??= loadSdk();
    const sdk = await loading;
    const url = new sdk.Axios({}).getUri(config);
    const call = newCall(url);
    // Since axios 1.12 the config chooses the fetch adapter's fetch, though the types do not say so.
    const send = (sdk.getAdapter as (adapter: unknown, config: Config) => AxiosAdapter)(given, config);
    const follow = () => followed(sdk, config, url, (hop) => pay(sdk, call, send, hop));
    const response = await call.run(follow, String(config.headers.get("accept"))).catch((error) => {
      // A retry sends an error's config again, and a hop's would carry its signature past the guard.
      if (error instanceof sdk.AxiosError) error.config = config;
      throw error;
    });
    return settled(sdk, response);
  };
  ownAdapters.add(adapter);
  defaults.adapter = adapter;
}

async function loadSdk() {
  try {
    const { Axios, AxiosError, AxiosHeaders, getAdapter } = await import("axios");
    const { wrapAxiosWithPayment } = await import("@x402/axios");
    return { Axios, AxiosError, AxiosHeaders, getAdapter, wrapAxiosWithPayment };
  } catch (cause) {
    throw missing("@x402/axios axios", cause);
  }
}

async function followed(
  sdk: Sdk,
  config: Config,
  firstUrl: string,
  payFor: (hop: Config) => Promise<AxiosResponse>,
): Promise<[AxiosResponse, Reply]> {
  const maxRedirects = config.maxRedirects ?? MAX_REDIRECTS;
  let hop: Config = {
    ...config,
    url: firstUrl,
    headers: new sdk.AxiosHeaders(plain(config.headers)),
    baseURL: undefined,
    params: undefined,
    maxRedirects: 0,
    fetchOptions: { ...config.fetchOptions, redirect: "manual" },
    validateStatus: () => true,
    // The caller's instance does these, once.
    transformRequest: [],
    transformResponse: [],
  };
  for (let hops = 0; ; hops++) {
    const paid = await payFor(hop);
    const response = { ...paid, headers: plain(paid.headers), config };
    const reply = replyOf(response, hop);
    if (!isRedirect(reply) || maxRedirects === 0) return [response, reply];
    if (response.data instanceof Readable) response.data.destroy();
    if (hops >= maxRedirects) {
      throw new sdk.AxiosError("Maximum number of redirects exceeded", "ERR_FR_TOO_MANY_REDIRECTS", config);
    }
    // It may be there to forbid this very redirect.
    if (config.beforeRedirect)
      throw new TypeError("The guard follows redirects itself, and cannot call beforeRedirect.");

    const { url, dropsBody, leavesOrigin, droppedHeaders } = redirectOf(reply, hop.method ?? "get");
    const headers = new sdk.AxiosHeaders(hop.headers);
    headers.delete([...droppedHeaders, ...((leavesOrigin && config.sensitiveHeaders) || [])]);
    hop = { ...hop, url, headers, auth: leavesOrigin ? undefined : hop.auth };
    if (dropsBody) hop = { ...hop, method: "get", data: undefined };
  }
}

/** One URL, through the SDK's wrapper on an instance of its own, so that the caller's interceptors run only once. */
async function pay(sdk: Sdk, call: Call, send: AxiosAdapter, hop: Config): Promise<AxiosResponse> {
  let last: AxiosResponse | undefined;
  let demand: unknown;
  const adapter: AxiosAdapter = async (config) => {
    last = await call.exchange(async () => {
      const response = await send(config);
      return [response, replyOf(response, config)];
    });
    if (last.status !== 402) return last;
    // The SDK pays only for an error, and reads a v1 body only if it is parsed, whatever the caller's responseType.
    const data = jsonIn(await replyOf(last, config).start(MAX_402_BYTES));
    demand = new sdk.AxiosError("Payment required", undefined, config, last.request, { ...last, data });
    throw demand;
  };
  type Wrapped = Parameters<Sdk["wrapAxiosWithPayment"]>;
  const paying = sdk.wrapAxiosWithPayment(new sdk.Axios({}) as Wrapped[0], call.client as Wrapped[1]);
  return paying.request({ ...hop, adapter }).catch((error) => {
    if (last && error === demand) return last;
    throw error;
  });
}

/** A caller that uses `require` has another copy of axios, and one copy may misread the other's AxiosHeaders. */
function plain<Headers extends object>(headers: Headers): Headers {
  return { ...headers };
}

function replyOf(response: AxiosResponse, { url = "" }: Config): Reply {
  return {
    url,
    status: response.status,
    header: (name) => response.headers[name]?.toString(),
    start: (bytes) => startOf(response, bytes),
  };
}

async function startOf(response: AxiosResponse, bytes: number): Promise<Buffer | undefined> {
  // A 402 is read even where the caller asked for a stream.
  if (response.status === 402 && response.data?.[Symbol.asyncIterator]) await buffer402(response, bytes);
  const body = buffered.get(response.data) ?? response.data ?? "";
  if (body[Symbol.asyncIterator]) return undefined;
  if (body instanceof Blob) return Buffer.from(await body.slice(0, bytes).arrayBuffer());
  if (body instanceof ArrayBuffer) return Buffer.from(body).subarray(0, bytes);
  if (Buffer.isBuffer(body)) return body.subarray(0, bytes);
  return Buffer.from((typeof body === "string" ? body : JSON.stringify(body)).slice(0, bytes)).subarray(0, bytes);
}

/** By the stream that replays it. */
const buffered = new WeakMap<object, Buffer>();

async function buffer402(response: AxiosResponse, bytes: number): Promise<void> {
  if (buffered.has(response.data)) return;
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.data) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= bytes) break;
  }
  const body = Buffer.concat(chunks);
  response.data = response.data instanceof Readable ? Readable.from(body) : new Blob([body]).stream();
  buffered.set(response.data, body);
}

function jsonIn(body: Buffer | undefined): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

/** An adapter rejects the statuses that `validateStatus` does not allow. */
function settled({ AxiosError }: Sdk, response: AxiosResponse): AxiosResponse {
  const { status, config, request } = response;
  if (!config.validateStatus || config.validateStatus(status)) return response;
  const code = status >= 400 && status < 500 ? AxiosError.ERR_BAD_REQUEST : AxiosError.ERR_BAD_RESPONSE;
  throw new AxiosError(`Request failed with status code ${status}`, code, config, request, response);
}
