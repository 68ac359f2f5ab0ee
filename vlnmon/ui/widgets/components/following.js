// The log hears that a live run's standing has changed, and all components are told how it is now. They move on to its
// next episode by themselves, since a rerun for each viewer at once would hold all of them up.

async function renewStanding(log, stamp) {
  if (log.standing === stamp || !log.data.live) return;
  log.standing = stamp;
  const reply = await fetch(log.data.standing, { cache: "no-store" }).catch(() => null);
  const standing = reply?.ok && (await reply.json());
  if (log.stopped || log.standing !== stamp) return; // a newer one has been asked for
  if (!standing) return (log.standing = null);
  standing.parts.forEach(renewPart);
  window.dispatchEvent(new CustomEvent("vm-standing", { detail: standing }));
}

// The totals, or the episode's heading. The HTML is the server's, in which a run's words are escaped.
function renewPart(html) {
  const part = Object.assign(element("template"), { innerHTML: html }).content.firstChild;
  document.querySelector(`[data-part="${part.dataset.part}"]`)?.replaceWith(part);
}

// In place of what this component had asked to hear. Aborting the answer ends that, and any listener with its signal.
function onStanding(parent, handle) {
  parent.listening?.abort();
  parent.listening = new AbortController();
  window.addEventListener("vm-standing", ({ detail }) => handle(detail), { signal: parent.listening.signal });
  return parent.listening;
}

function ofEpisode(template, index) {
  return template?.replace("{index}", index);
}

