// The official Express middleware. It prints its port, and then a line for each request.
import { HTTPFacilitatorClient } from "@x402/core/server";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/express";
import express from "express";

const [facilitatorUrl, routes] = process.argv.slice(2);
if (!facilitatorUrl.startsWith("http://127.0.0.1:")) throw new Error("the facilitator must be a mock on loopback");
const server = new x402ResourceServer(new HTTPFacilitatorClient({ url: facilitatorUrl }));
const paid = JSON.parse(routes);

const app = express();
app.use((request, _, next) => {
  console.log(JSON.stringify([request.method, request.path, Object.keys(request.headers)]));
  next();
});
for (const network of ["eip155:8453", "eip155:84532"]) server.register(network, new ExactEvmScheme());
app.use(paymentMiddleware(paid, server));
app.get("/crashes", (_, response) => response.sendStatus(500));
app.get("/open", (_, response) => response.json({ ran: true }));
const listener = app.listen(0, "127.0.0.1", () => console.log(listener.address().port));
