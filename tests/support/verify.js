// Reads {key, requests} and prints, for each request, whether Cloudflare's package accepts it.
import { readFileSync } from "node:fs";
import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";

const { key, requests } = JSON.parse(readFileSync(0, "utf8"));
const verifier = await verifierFromJWK(key);
const accepted = [];
for (const { url, headers } of requests) {
  accepted.push(await verify(new Request(url, { headers }), verifier).then(() => true, () => false));
}
console.log(JSON.stringify(accepted));
