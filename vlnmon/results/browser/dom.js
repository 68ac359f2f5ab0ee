// Every string from a run goes into the page through these, as text.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function words(tag, className, text) {
  return text ? Object.assign(element(tag, className), { textContent: text }) : null;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A page that holds its pictures has an object of them in place of the template.
function frameUrl(template, name, log = "") {
  if (typeof template === "object") return template[name] ?? "";
  return template.replace("{name}", encodeURIComponent(name)).replace("{log}", log);
}

// Calls back for each key that is not typed into a field. Returns the way to end that.
function onKeys(handle) {
  const listener = (event) => {
    const target = event.composedPath()[0];
    const typing = target.closest?.("textarea, select, input:not([type=range]), [contenteditable], [role=radiogroup]");
    if (!typing && !event.ctrlKey && !event.metaKey && !event.altKey) handle(event, target);
  };
  document.addEventListener("keydown", listener);
  return () => document.removeEventListener("keydown", listener);
}

// What the log and the player of one episode share. On the dashboard they are two components, made in any order.
function linkOf(episode) {
  if (window.vmLink?.episode !== episode) window.vmLink = { episode };
  return window.vmLink;
}

