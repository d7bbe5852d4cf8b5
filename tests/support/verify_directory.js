// Reads {url, headers, body} of a key directory, and prints whether Cloudflare's packages accept it.
import { readFileSync } from "node:fs";
import { verify } from "http-message-sig";
import { verifierFromJWK } from "web-bot-auth/crypto";

const { url, headers, body } = JSON.parse(readFileSync(0, "utf8"));
const verifier = await verifierFromJWK(JSON.parse(body).keys[0]);
const message = { request: new Request(url), response: new Response(body, { headers }) };
console.log(await verify(message, verifier).then(() => true, () => false));
