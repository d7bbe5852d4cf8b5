// The page as HTML that says what is shown: style sheets applied, shadow trees written out.
(limit) => {
  const flatten = (root) => {
    for (const element of root.querySelectorAll("*")) {
      if (getComputedStyle(element).display === "none" && !element.matches("script, meta, link")) {
        element.setAttribute("hidden", "");
      } else if (element.shadowRoot) {
        flatten(element.shadowRoot);
        element.insertAdjacentHTML("afterbegin", element.shadowRoot.innerHTML);
      }
    }
  };
  if (document.body) flatten(document.body);
  const html = document.documentElement?.outerHTML ?? "";
  return html.length > limit ? null : html.toWellFormed();
}
