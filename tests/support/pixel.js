// A stand-in for OpenAI's pixel: it drains the stub's queue and reports as the real one is said to.
(() => {
  const queued = window.oaiq.q;
  let id, consent = true, ready;
  const report = (type) => ready.then(() => consent && fetch(`REPORTS/v1/sdk/events?pid=${id}&st=oaiq-web`, {
    method: "POST",
    body: JSON.stringify({ events: [{ type, source_url: location.href, data: { text: document.body.innerText } }] }),
  }));
  window.oaiq = (command, value) => {
    if (command === "consent") consent = value;
    if (command === "measure") report(value);
    if (command === "init") {
      id = value.pixelId;
      ready = fetch(`CDN/pixel-config/v1/${id}.json`).then((answer) => answer.json());
      report("openai::sdk_init");
    }
  };
  for (const call of queued) window.oaiq(...call);
})();
