// Reads {url, headers, body} of a key directory, and prints the keys whose signatures hold.
import { readFileSync } from "node:fs";
import { verify } from "http-message-sig";
import { verifierFromJWK } from "web-bot-auth/crypto";

const { url, headers, body } = JSON.parse(readFileSync(0, "utf8"));
const inputs = headers["signature-input"].split(", ");
const signatures = headers["signature"].split(", ");
const accepted = [];
for (const key of JSON.parse(body).keys) {
  // The package takes one signature at a time.
  const at = inputs.findIndex((input) => input.includes(`keyid="${key.kid}"`));
  const own = { ...headers, "signature-input": inputs[at], signature: signatures[at] };
  const message = { request: new Request(url), response: new Response(body, { headers: own }) };
  await verify(message, await verifierFromJWK(key)).then(() => accepted.push(key.kid), () => {});
}
console.log(JSON.stringify(accepted));
